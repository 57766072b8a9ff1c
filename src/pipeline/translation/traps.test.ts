// Each of these is a mistake that another translator has made.
import { describe, expect, it } from 'vitest';
import { chatChunks, outline, sse } from '../../apis/testing/replies';
import { Recent } from '../../model/recent';
import { ASK, bridge, called, SCHEMA, said, streamOf, thought } from './testing/bridge';

const read = { type: 'function', name: 'read', parameters: SCHEMA };
const user = { role: 'user', content: 'Go.' };
const codex = (input, more = {}) => ({ body: { model: 'm', stream: true, input, ...more } });
const claude = (messages, more = {}) => ({ body: { ...ASK.anthropic, messages, ...more } });
const finish = (reason) => ({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
const chat = (...deltas) => sse(...chatChunks(...deltas), finish('stop'), '[DONE]');
const fragment = (index, args, name?, id = name) => ({
  tool_calls: [{ index, id, function: { name, arguments: args } }],
});
const eventsIn = (text) => [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
const doneItems = (text) =>
  eventsIn(text).flatMap((each) => (each.type === 'response.output_item.done' ? each.item : []));

describe('a request', () => {
  it('keeps the tools of additional_tools, and gets no empty message for it', () => {
    const { sent } = bridge(
      'responses',
      'chat',
      codex([{ type: 'additional_tools', role: 'developer', tools: [read] }, user]),
    );
    expect(sent.messages).toEqual([user]);
    expect(sent.tools[0].function.name).toBe('read');
  });

  it("has one assistant message for one turn's text and calls", () => {
    const turn = [
      { role: 'assistant', content: 'Reading.' },
      { type: 'function_call', call_id: 'a', name: 'read', arguments: '{}' },
      { type: 'function_call_output', call_id: 'a', output: 'ok' },
    ];
    const { messages } = bridge('responses', 'chat', codex([user, ...turn])).sent;
    expect(messages.slice(1)).toMatchObject([{ content: 'Reading.', tool_calls: [{ id: 'a' }] }, { role: 'tool' }]);
  });

  it('has no choice of tool when no tool is left', () => {
    const { sent } = bridge(
      'responses',
      'chat',
      codex([user], { tools: [{ type: 'web_search' }], tool_choice: 'auto' }),
    );
    expect(sent).not.toHaveProperty('tool_choice');
    expect(sent).not.toHaveProperty('tools');
  });

  it('tells Responses that a tool is not strict', () => {
    const { sent } = bridge(
      'anthropic',
      'responses',
      claude([user], { tools: [{ name: 'read', input_schema: SCHEMA }] }),
    );
    expect(sent.tools[0].strict).toBe(false);
  });

  it("has a tool's image as an image, and not as text", () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0K' } };
    const turn = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: [image] }] },
    ];
    const [, , result, next] = bridge('anthropic', 'chat', claude([user, ...turn])).sent.messages;
    expect(result.content).not.toContain('iVBORw0K');
    expect(next.content.at(-1)).toEqual({ type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0K' } });
  });

  it('gives Gemini no ids on calls and results, which Vertex refuses', () => {
    const turn = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'ok' }] },
    ];
    const [, call, result] = bridge('anthropic', 'gemini', claude([user, ...turn])).sent.contents;
    expect(call.parts).toEqual([{ functionCall: { name: 'read', args: {} } }]);
    expect(result.parts).toEqual([{ functionResponse: { name: 'read', response: { output: 'ok' } } }]);
  });

  it("reads both of Gemini's schema fields, and its capitals", () => {
    const capitals = { type: 'OBJECT', properties: { path: { type: 'STRING' } } };
    const functionDeclarations = [
      { name: 'a', parameters: capitals },
      { name: 'b', parametersJsonSchema: SCHEMA },
    ];
    const { tools } = bridge('gemini', 'chat', { body: { ...ASK.gemini, tools: [{ functionDeclarations }] } }).sent;
    expect(tools.map((tool) => tool.function.parameters)).toEqual([SCHEMA, SCHEMA]);
  });

  it("is refused, and does not find nothing, when it insists on Claude Code's web search", () => {
    const search = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
    const forced = bridge(
      'anthropic',
      'chat',
      claude([user], { ...search, tool_choice: { type: 'tool', name: 'web_search' } }),
    );
    expect(forced.answer).toMatchObject({ status: 400, error: { message: expect.stringContaining('web_search') } });
    const alone = bridge(
      'anthropic',
      'chat',
      claude([{ role: 'user', content: 'Perform a web search for the query: x' }], search),
    );
    expect(alone.answer).toMatchObject({ status: 400, error: { message: expect.stringContaining('web_search') } });
    const beside = bridge(
      'anthropic',
      'chat',
      claude([user], { tools: [...search.tools, { name: 'read', input_schema: SCHEMA }] }),
    );
    expect(beside.passage.losses).toMatchObject([{ place: 'tools[0]', material: true }]);
  });
});

describe('a stream', () => {
  it('keeps parallel calls apart, even under one index', () => {
    const { blocks } = bridge('responses', 'chat').reply(
      chat(fragment(0, '{"a":1}', 'x'), fragment(0, '{"b":2}', 'y')),
    );
    expect(outline(blocks)).toEqual(['tool_call: x {"a":1}', 'tool_call: y {"b":2}']);
  });

  it("has the call's name in the done item, though later deltas blank it", () => {
    const { text } = bridge('responses', 'chat').reply(chat(fragment(0, '{', 'read'), fragment(0, '}', '')));
    expect(doneItems(text)).toMatchObject([{ name: 'read', call_id: 'read', arguments: '{}' }]);
  });

  it('has one block open at a time, though the server interleaves them', () => {
    const served = chat(fragment(0, '{"a', 'x'), fragment(1, '{"b', 'y'), fragment(0, '":1}'), fragment(1, '":2}'));
    const events = eventsIn(bridge('anthropic', 'chat').reply(served).text).filter(({ index }) => index !== undefined);
    expect(events.map(({ index, type, delta }) => `${index} ${delta?.partial_json ?? type.split('_').at(-1)}`)).toEqual(
      ['0 start', '0 {"a', '0 ":1}', '0 stop', '1 start', '1 {"b', '1 ":2}', '1 stop'],
    );
  });

  it('gives a second stretch of reasoning a block of its own', () => {
    const served = chat({ reasoning: 'a' }, { content: 'b' }, { reasoning: 'c' }, { content: 'd' });
    const { blocks } = bridge('anthropic', 'chat').reply(served);
    expect(outline(blocks)).toEqual(['reasoning: a', 'text: b', 'reasoning: c', 'text: d']);
  });

  it("counts both cache reads and cache writes apart from Anthropic's input", () => {
    const usage = { input: 100, output: 5, cacheRead: 60, cacheWrite: 30 };
    const { text } = bridge('anthropic', 'responses').reply(streamOf('responses', [said('Hi')], { usage }));
    expect(eventsIn(text).at(-2).usage).toMatchObject({
      input_tokens: 10,
      cache_read_input_tokens: 60,
      cache_creation_input_tokens: 30,
    });
  });

  it("starts with an estimate of the input, asks for the server's count, and ends with that", () => {
    const { sent, reply } = bridge('anthropic', 'chat', claude([{ role: 'user', content: 'word '.repeat(800) }]));
    const events = eventsIn(reply(streamOf('chat', [said('Hi')])).text);
    expect(sent.stream_options).toEqual({ include_usage: true });
    expect(events[0].message.usage.input_tokens).toBeCloseTo(1000, -2);
    expect(events.at(-2).usage.input_tokens).toBe(10);
  });

  it('leaves room to answer after thinking, and reports a cut as one', () => {
    const { sent, reply } = bridge('responses', 'anthropic', codex([user], { reasoning: { effort: 'high' } }));
    expect(sent.max_tokens).toBeGreaterThanOrEqual((sent.thinking.budget_tokens ?? 0) + 4096);
    const last = eventsIn(reply(streamOf('anthropic', [thought('Hm')], { reason: 'length' })).text).at(-1);
    expect(last).toMatchObject({
      type: 'response.incomplete',
      response: { incomplete_details: { reason: 'max_output_tokens' } },
    });
  });

  it('makes up call ids that no other reply has', () => {
    const served = streamOf('gemini', [called('read', '{}', { callId: undefined })]);
    const ids = [1, 2].map(() => bridge('chat', 'gemini').reply(served).blocks[0].callId);
    expect(new Set(ids.filter(Boolean)).size).toBe(2);
  });
});

describe('reasoning', () => {
  const echo = (text) => eventsIn(text).findLast(({ delta }) => delta?.signature).delta.signature;

  it('goes back encrypted under the id that it came with', () => {
    const sealed = thought('Hm.', { itemId: 'rs_own', encrypted: 'sealed' });
    const signature = echo(bridge('anthropic', 'responses').reply(streamOf('responses', [sealed, said('Hi')])).text);
    const turn = {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Hm.', signature },
        { type: 'text', text: 'Hi' },
      ],
    };
    const { input } = bridge('anthropic', 'responses', claude([user, turn, user])).sent;
    expect(input[1]).toMatchObject({ type: 'reasoning', id: 'rs_own', encrypted_content: 'sealed' });
  });

  it('leaves a call its own id, with no signature hidden in it', () => {
    const served = streamOf('gemini', [called('read', '{}', { signature: 'c2lnbmVk' })]);
    for (const client of ['chat', 'responses', 'anthropic', 'ollama']) {
      expect(bridge(client, 'gemini').reply(served).blocks.at(-1).callId).toBe('id_read');
    }
  });
});

describe('beside the model calls', () => {
  it('remembers the tools of a warm-up, which no server is asked to answer', () => {
    const memory = new Recent(1e6);
    const create = (more) =>
      bridge('responses', 'chat', { memory, body: { type: 'response.create', store: false, ...more } });
    const { answer } = create({ generate: false, input: [{ type: 'additional_tools', tools: [read] }] });
    expect(answer.json).toMatchObject({ status: 'completed', output: [] });
    const { sent } = create({ previous_response_id: answer.json.id, input: [user] });
    expect(sent).toMatchObject({ tools: [{ function: { name: 'read' } }], messages: [{ role: 'user' }] });
  });

  it('answers a compaction trigger with one compaction item, which is its summary in the next request', () => {
    const memory = new Recent(1e6);
    const asking = bridge('responses', 'chat', {
      ...codex([user, { type: 'compaction_trigger' }], { tools: [read] }),
      memory,
    });
    expect(asking.sent.tools).toBeUndefined();
    expect(asking.sent.messages.at(-1).content).toContain('summary');
    const items = doneItems(asking.reply(chat({ reasoning: 'Hm.' }, { content: 'We read it.' })).text);
    expect(items).toMatchObject([{ type: 'compaction' }]);
    expect(bridge('responses', 'chat', codex([...items, user])).sent.messages[0].content).toContain('We read it.');
  });

  it('gives an overflow the status and the words that make a client compact', () => {
    const error = { code: 500, message: 'request (5012 tokens) exceeds the available context size (4096 tokens)' };
    const { status, json } = bridge('anthropic', 'chat').reply({ error }, { status: 500 });
    expect(status).toBe(400);
    expect(json.error).toEqual({
      type: 'invalid_request_error',
      message: `prompt is too long: 5012 tokens > 4096 maximum. ${error.message}`,
    });
    const codexSees = eventsIn(bridge('responses', 'chat').reply({ error }, { status: 500 }).text).at(-1);
    expect(codexSees).toMatchObject({
      type: 'response.failed',
      response: { error: { code: 'context_length_exceeded' } },
    });
  });

  it('counts tokens on this server or by itself, and sends the key nowhere else', () => {
    const counting = { ...claude([user]), url: '/v1/messages/count_tokens', headers: [['x-api-key', 'secret']] };
    const alone = bridge('anthropic', 'chat', counting);
    expect(alone.out.url).toBeUndefined();
    expect(alone.answer.json.input_tokens).toBeGreaterThan(0);
    expect(bridge('anthropic', 'responses', counting).out.url).toBe('http://127.0.0.1:9000/v1/responses/input_tokens');
  });
});

it('keeps white space that comes between two texts, with reasoning before it', () => {
  const deltas = [{ content: 'Step' }, { reasoning_content: 'Hm.' }, { content: ' ' }, { content: '1' }];
  const served = sse(...deltas.map((delta) => ({ choices: [{ delta }] })), {
    choices: [{ delta: {}, finish_reason: 'stop' }],
  });
  const { blocks } = bridge('responses', 'chat').reply(served);
  expect(blocks.flatMap(({ kind, text }) => (kind === 'text' ? text : [])).join('')).toBe('Step 1');
});

it.each([
  ['{"pattern":"<arg_key>name"}', '{"pattern":"<arg_key>name"}', 0],
  ["{'pattern':'name'}", '{"pattern":"name"}', 1],
])('changes the arguments %s only if they are not JSON, and then says so', (given, sent, losses) => {
  const { reply, passage } = bridge('gemini', 'chat');
  expect(reply(streamOf('chat', [called('find', given)], { reason: 'calls' })).blocks[0].arguments).toBe(sent);
  expect(passage.losses).toHaveLength(losses);
});

describe('a request from Chat Completions', () => {
  const sent = (to, more) => bridge('chat', to, { body: { ...ASK.chat, ...more } });
  const claude = { model: 'claude-sonnet-4-5' };

  it('has no limit where it says -1', () => {
    expect(sent('responses', { model: 'gpt-5', max_tokens: -1 }).sent).not.toHaveProperty('max_output_tokens');
    expect(sent('anthropic', { max_tokens: -1 }).sent.max_tokens).toBe(32000);
  });

  it('keeps the word that JSON mode needs in the input', () => {
    const messages = [{ role: 'system', content: 'Reply in JSON.' }, ...ASK.chat.messages];
    const { input } = sent('responses', { messages, response_format: { type: 'json_object' } }).sent;
    expect(JSON.stringify(input)).toContain('Reply in JSON.');
  });

  it('gives Claude no stop string of white space, and says so', () => {
    const { sent: body, passage } = sent('anthropic', { ...claude, stop: ['\n', 'END'] });
    expect(body.stop_sequences).toEqual(['END']);
    expect(passage.losses).toMatchObject([{ what: 'The stop strings could not all be passed on.' }]);
  });

  it('does not have Claude think behind the start of its answer', () => {
    const messages = [...ASK.chat.messages, { role: 'assistant', content: 'The' }];
    expect(sent('anthropic', { ...claude, messages, reasoning_effort: 'low' }).sent).not.toHaveProperty('thinking');
  });

  it('sends a text file in bare base64 as its text', () => {
    const content = [{ type: 'file', file: { filename: 'a.txt', file_data: btoa('hello') } }];
    expect(sent('anthropic', { messages: [{ role: 'user', content }] }).text).toContain('a.txt:\\nhello');
  });
});

it("a Gemini schema allows the same values in JSON Schema's spelling", () => {
  const properties = {
    mode: { type: 1, enum: ['fast'], nullable: true },
    level: { type: 'INTEGER', enum: ['1', '2'] },
    to: { anyOf: [{ type: 'STRING' }], nullable: true },
  };
  const tools = [{ functionDeclarations: [{ name: 'run', parameters: { type: 6, properties } }] }];
  expect(bridge('gemini', 'chat', { body: { ...ASK.gemini, tools } }).sent.tools[0].function.parameters).toEqual({
    type: 'object',
    properties: {
      mode: { type: ['string', 'null'], enum: ['fast', null] },
      level: { type: 'integer', enum: [1, 2] },
      to: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    },
  });
});
