import { describe, expect, it } from 'vitest';
import * as part from '../examples/replies';
import { run } from '../testing/run';

const { blockStop, CREATED, callChunk, chatTool, chunk, DONE, MESSAGE, MESSAGE_END, MESSAGE_START } = part;
const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties, more?) => ({ type: 'object', properties, ...more });

it.each([
  ['a version', object({ v: string }), '{"v":3.10}', '{"v":"3.10"}'],
  ['a version that is a whole number', object({ v: string }), '{"v":3.0}', '{"v":"3.0"}'],
  ['a long id', object({ v: string }), '{"v":9007199254740993}', '{"v":"9007199254740993"}'],
  [
    'one of two long ids that round alike',
    object({ v: string }),
    '{"v":9007199254740993,"w":9007199254740992}',
    '{"v":"9007199254740993","w":9007199254740992}',
  ],
  ['a number that is also written another way', object({ id: string }), '{"id":1,"r":1.0}', '{"id":"1","r":1.0}'],
  ['a version in a wrapper', object({ v: string }, { required: ['v'] }), '{"args":{"v":3.10}}', '{"v":"3.10"}'],
  ['a float beside an integer', object({ line: integer }), '{"v":3.0,"line":3.0}', '{"v":3.0,"line":3}'],
  ['an integer at its bound', object({ n: { ...integer, maximum: 5 } }), '{"n":5.0}', '{"n":5}'],
  ['a float at its bound', object({ n: { anyOf: [{ type: 'number', maximum: 1 }, integer] } }), '{"n":1.0}'],
  [
    "a float that is another alternative's integer",
    { anyOf: [object({ x: integer }), object({ y: integer }, { required: ['z'] })] },
    '{"x":1.0,"y":2.0}',
    '{"x":1,"y":2.0}',
  ],
  ['a null beside a list of types', object({ a: { type: ['string', 'integer'], nullable: true } }), '{"a":null}'],
  ['a null beside allOf', object({ a: { allOf: [string], nullable: true } }), '{"a":null}'],
  ['a null beside a reference', object({ s: string, a: { $ref: '#/properties/s', nullable: true } }), '{"a":null}'],
  ['a list of types in capitals', object({ a: { type: ['STRING', 'NULL'] } }), '{"a":null}'],
  [
    'a reference into oneOf',
    object({ a: { oneOf: [integer, string] }, b: { $ref: '#/properties/a/oneOf/0' } }),
    '{"b":"2"}',
    '{"b":2}',
  ],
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
