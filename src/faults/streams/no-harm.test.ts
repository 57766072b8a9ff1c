import { describe, expect, it } from 'vitest';
import * as part from '../examples/replies';
import { run } from '../testing/run';

const { blockStop, CREATED, callChunk, chatTool, chunk, DONE, MESSAGE, MESSAGE_END, MESSAGE_START } = part;
const string = { type: 'string' };
const object = (properties, more?) => ({ type: 'object', properties, ...more });

it.each([
  ['a version', object({ v: string }), '{"v":3.10}', '{"v":"3.10"}'],
  ['a version that is a whole number', object({ v: string }), '{"v":3.0}', '{"v":"3.0"}'],
  ['a long id', object({ v: string }), '{"v":9007199254740993}', '{"v":"9007199254740993"}'],
  ['one of two long ids that round alike', object({ v: string }), '{"v":9007199254740993,"w":9007199254740992}'],
  ['a choice in another case', object({ auth: { enum: ['none', 'basic'] } }), '{"auth":"None"}'],
  ['a null that is allowed', object({ due: { ...string, enum: ['a'], nullable: true } }), '{"due":null}'],
  [
    'a name beside a wrapper',
    object({ name: string, url: string }, { required: ['url'] }),
    '{"name":"a","params":{"url":"u"}}',
  ],
  [
    'one of two patterns',
    object({ id: { oneOf: [{ ...string, pattern: '^1' }, { ...string, pattern: '^2' }, { type: 'integer' }] } }),
    '{"id":"123"}',
  ],
  [
    'a patterned property',
    object({}, { patternProperties: { '^x': string }, additionalProperties: { type: 'integer' } }),
    '{"x1":"12"}',
  ],
])('fit-argument-types keeps the value of %s', (_, schema, given, sent = given) => {
  const exchange = {
    request: { tools: [chatTool('run', schema)] },
    reply: { events: [callChunk(0, 'a', 'run', given)] },
  };
  expect(run(['fit-argument-types'], 'chat', exchange).choices).toEqual([[['run', sent]]]);
});

describe('a reply that broke off does not end as a success', () => {
  const early = [chunk({ content: 'Half' }, 'stop'), chunk({ content: ' a' })];
  const finishOf = (...events) =>
    run(['repair-finish-reasons'], 'chat', { reply: { events } }).reply.choices[0].finishReason;

  it('behind an early finish reason', () => {
    expect(finishOf(...early)).toBeNull();
    expect(finishOf(...early, { error: { message: 'Lost' } }, DONE)).toBeNull();
    expect(finishOf(...early, DONE)).toBe('stop');
  });

  it('with nothing but reasoning', () => {
    const item = { type: 'reasoning', id: 'rs_1', summary: [] };
    const events = ['added', 'done'].map((step) => ({ type: `response.output_item.${step}`, output_index: 0, item }));
    const { text } = run(['finish-responses-stream'], 'responses', { reply: { events: [CREATED, ...events, DONE] } });
    expect(text).toContain('response.failed');
  });

  it('inside a freeform call', () => {
    const item = { type: 'custom_tool_call', id: 'ctc_1', call_id: 'a', name: 'shell', input: '' };
    const events = [
      CREATED,
      { type: 'response.output_item.added', output_index: 0, item },
      { type: 'response.custom_tool_call_input.delta', item_id: 'ctc_1', output_index: 0, delta: 'rm -r /tmp/bu' },
      { type: 'response.completed', response: { id: 'resp_1', status: 'incomplete', output: [] } },
    ];
    expect(run(['repair-responses-stream'], 'responses', { reply: { events } }).text).not.toContain('item.done');
  });
});

describe('match-stream-setting', () => {
  const use = { type: 'tool_use', id: 'a', name: 'read', input: {} };
  const converted = (stream, reply) =>
    run(['match-stream-setting'], 'anthropic', { request: { model: 'm', stream }, reply });

  it('fails where arguments cannot be written as an object', () => {
    const events = [
      MESSAGE_START,
      { type: 'content_block_start', index: 0, content_block: use },
      { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: '{"path":"a' } },
      blockStop(0),
      { ...MESSAGE_END[0], delta: { stop_reason: 'tool_use' } },
      MESSAGE_END[1],
    ];
    expect(converted(false, { events }).reply.error.message).toContain('not a JSON object');
  });

  it("does not give the client the server's own call to run", () => {
    const content = [
      { ...use, type: 'server_tool_use' },
      { type: 'text', text: 'Found.' },
    ];
    const { choices } = converted(true, { body: { ...MESSAGE, content, stop_reason: 'end_turn' } });
    expect(choices).toEqual([[['text', 'Found.']]]);
  });
});
