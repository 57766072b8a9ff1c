import { describe, expect, it } from 'vitest';
import { itemEvents } from '../../apis/responses/item-stream';
import {
  argumentsChunk,
  CREATED,
  callChunk,
  chatTool,
  chunk,
  completed,
  DONE,
  finishedCall,
  messageItem,
} from '../examples/replies';
import { cut, run } from '../testing/run';

const deltasOf = ({ events }) => events.flatMap((event) => event?.choices[0].delta.tool_calls ?? []);

describe('repair-tool-calls', () => {
  const repaired = (events, request) => run(['repair-tool-calls'], 'chat', { request, reply: { events } });

  it('follows interleaved calls by id when the index says nothing', () => {
    const events = [
      callChunk(0, 'a', 'read', ''),
      callChunk(0, 'b', 'list', '{'),
      callChunk(0, 'a', '', '{}'),
      callChunk(0, 'b', '', '}'),
    ];
    expect(deltasOf(repaired(events)).map(({ index }) => index)).toEqual([0, 1, 0, 1]);
  });

  it('tells a repeated name after the last fragment from the start of another call', () => {
    const events = [callChunk(0, 'a', 'read', '{}'), callChunk(0, undefined, 'read', '')];
    expect(repaired(events).choices[0]).toHaveLength(1);
    expect(deltasOf(repaired([...events, argumentsChunk(0, '{}')])).at(-1)).toMatchObject({
      index: 1,
      function: { name: 'read' },
    });
  });

  it('sends a call only once when the server sends it twice', () => {
    expect(deltasOf(repaired([callChunk(0, 'a', 'read', '{}'), callChunk(0, 'a', 'read', '{}')]))).toHaveLength(1);
  });

  it('gives up a call whose name never comes', () => {
    expect(repaired([callChunk(0, 'a', '', '{"pa'), DONE]).choices[0]).toEqual([['', '{"pa']]);
  });

  it('makes other ids on another turn', () => {
    const idOn = (content) => deltasOf(repaired([callChunk(0, '', 'read', '{}')], { messages: [{ content }] }))[0].id;
    expect(idOn('one')).toBe(idOn('one'));
    expect(idOn('one')).not.toBe(idOn('two'));
  });
});

it('repair-tool-arguments keeps every digit of an object', () => {
  const event =
    'data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"f","arguments":{"n":9007199254740993}}}]}}]}\n\n';
  expect(run(['repair-tool-arguments'], 'chat', { reply: { events: [event] } }).text).toContain(
    '"{\\"n\\":9007199254740993}"',
  );
});

describe('parse-leaked-tool-calls', () => {
  const request = {
    tools: [chatTool('head', { properties: { path: { type: 'string' }, lines: { type: 'integer' } } })],
  };
  const json = '{"path":"7","lines":5}';
  const parsed = (text, finish = 'stop') => {
    const events = [...cut(text, [3]).map((content) => chunk({ content })), chunk({}, finish), DONE];
    return run(['parse-leaked-tool-calls'], 'chat', { request, reply: { events } });
  };
  const hermes = `<tool_call>\n{"name":"head","arguments":${json}}\n</tool_call>`;

  it.each([
    hermes,
    '<tool_call><function=head><parameter=path>\n7\n</parameter><parameter=lines>5</parameter></function></tool_call>',
    '<tool_call>head<arg_key>path</arg_key><arg_value>7</arg_value><arg_key>lines</arg_key><arg_value>5</arg_value></tool_call>',
    '<minimax:tool_call><invoke name="head"><parameter name="path">7</parameter><parameter name="lines">5</parameter></invoke></minimax:tool_call>',
    `<|tool_calls_section_begin|><|tool_call_begin|>functions.head:0<|tool_call_argument_begin|>${json}<|tool_call_end|><|tool_calls_section_end|>`,
    `[TOOL_CALLS]head[ARGS]${json}`,
    `[TOOL_CALLS][{"name":"head","arguments":${json}}]`,
    `<|start|>assistant<|channel|>commentary to=functions.head <|constrain|>json<|message|>${json}<|call|>`,
    '<｜｜DSML｜｜invoke name="head">\n<｜｜DSML｜｜parameter name="path" string="true">7</｜｜DSML｜｜parameter><｜｜DSML｜｜parameter name="lines" string="false">5</｜｜DSML｜｜parameter></｜｜DSML｜｜invoke>',
    '<|tool_call>call:head{path:<|"|>7<|"|>,lines:5}<tool_call|>',
    "<|tool_call_start|>[head(path='7',lines=5)]<|tool_call_end|>",
    '<|open|>call tool="head" index="1"<|sep|><|open|>argument key="path" type="string"<|sep|>7<|close|>argument<|sep|><|open|>argument key="lines"<|sep|>5<|close|>argument<|sep|><|close|>call<|sep|>',
    `<|START_ACTION|>[{"tool_call_id":"0","tool_name":"head","parameters":${json}}]<|END_ACTION|>`,
    `<|tools_prefix|>[{"head":${json}}]<|tools_suffix|>`,
    '<tool_call><function=head><parameter=path>7</parameter><parameter=lines>5</parameter></function>',
    `<tool_call>head(${json})</tool_call>`,
    // No family has these.
    '<call_log tool="head"><param name="path">7</param><param name="lines">5</param></call_log>',
    '<acme:function_calls><acme:invoke name="head"><path>7</path><lines>5</lines></acme:invoke></acme:function_calls>',
    `<|acme_tool_use_begin|>head<|acme_sep|>${json}<|acme_tool_use_end|>`,
  ])('reads %s', (markup) => {
    const { choices, reply } = parsed(`If a<b. ${markup}\n`);
    expect(choices[0]).toEqual([
      ['text', 'If a<b. '],
      ['head', json],
    ]);
    expect(reply.choices[0].finishReason).toBe('tool_calls');
  });

  it.each([
    ['is followed by text', `${hermes} is how it looks.`, 'stop'],
    ['is not closed', hermes.replace('</tool_call>', ''), 'stop'],
    ['has a parameter that is not closed', '<function=head><parameter=path>7</function>', 'stop'],
    ['has words between its parameters', '<function=head><parameter=path>7</parameter>or</function>', 'stop'],
    ['has a member that would be lost', hermes.replace('"name"', '"lines":1,"name"'), 'stop'],
    ['names another tool', hermes.replace('head', 'remove'), 'stop'],
    ['is in a fence', `\`\`\`\n${hermes}`, 'stop'],
    ['met the token limit', hermes, 'length'],
  ])('leaves markup that %s', (_why, text, finish) => {
    expect(parsed(text, finish).capture.delivered).toBeNull();
  });

  it.each([`{"name":"head","parameters":${json}}`, '[head(path="7",lines=5)]', 'head{path:"7",lines:5}'])(
    'reads an answer that is only %s',
    (text) => expect(parsed(text).choices[0]).toEqual([['head', json]]),
  );

  it('turns a Responses message into a call', () => {
    const message = messageItem(hermes);
    const reply = { events: [CREATED, ...itemEvents(message, 0), completed(message)] };
    const { choices, events } = run(['parse-leaked-tool-calls'], 'responses', { request, reply });
    expect(choices[0]).toEqual([['head', json]]);
    expect(events.at(-1).response.output).toEqual([events.at(-2).item]);
  });
});

describe('all the rules for calls together', () => {
  const rules = ['repair-tool-calls', 'repair-tool-arguments', 'finish-with-tool-calls'];
  const mended = (...events) => run(rules, 'chat', { request: { tools: [chatTool('read')] }, reply: { events } });

  it('make no call out of a placeholder', () => {
    const { choices, reply } = mended(callChunk(0, 'a', 'read', '{}'), argumentsChunk(1, ''), chunk({}, 'stop'));
    expect([choices, reply.choices[0].finishReason]).toEqual([[[['read', '{}']]], 'tool_calls']);
  });

  it('keep the finish reason that follows the last call', () => {
    const finish = chunk({}, 'tool_calls');
    const { capture } = mended(callChunk(0, 'a', 'read', '{}'), finish, callChunk(1, 'b', 'read', '{}'), finish);
    expect(capture.delivered).toBeNull();
  });

  it('leave stop after a call that the server ran', () => {
    const result = chunk({ role: 'tool', tool_call_id: 'a', content: '7' });
    expect(mended(callChunk(0, 'a', 'read', '{}'), result, chunk({}, 'stop')).capture.delivered).toBeNull();
  });

  it('hold an opening {} only until the next call', () => {
    const { releasedBy } = mended(
      callChunk(0, 'a', 'read', '{}'),
      callChunk(1, 'b', 'read', '{"n"'),
      argumentsChunk(1, ':1}'),
      chunk({}, 'stop'),
    );
    expect(releasedBy).toEqual([2, 2, 3, 4]);
  });
});

it.each([
  '<|python_tag|>{"name":"read","parameters":{"path":"a"}}',
  '<tool_call>[{"name":"read","arguments":{"path":"a"}}]</tool_call>',
  '<function_calls>\n<invoke name="read"><parameter name="path">a</parameter></invoke>\n</function_calls>',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n```json\n{"path":"a"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
])('parse-leaked-tool-calls reads %j a few characters at a time', (markup) => {
  const events = [...cut(markup, [3]).map((content) => chunk({ content })), chunk({}, 'stop')];
  const { choices } = run(['parse-leaked-tool-calls'], 'chat', {
    request: { tools: [chatTool('read')] },
    reply: { events },
  });
  expect(choices).toEqual([[['read', '{"path":"a"}']]]);
});

it('gives no {} to a call whose arguments follow a finish reason', () => {
  const finishing = (event) => ({ choices: [{ ...event.choices[0], finish_reason: 'tool_calls' }] });
  const events = [callChunk(0, 'a', 'read', ''), argumentsChunk(0, '{"n":1}')].map(finishing);
  expect(run(['repair-tool-arguments'], 'chat', { reply: { events } }).choices).toEqual([[['read', '{"n":1}']]]);
});

it('makes one call of a {} and the real arguments, when each delta has the id and the name', () => {
  const events = [callChunk(0, 'a', 'read', '{}'), callChunk(0, 'a', 'read', '{"n":1}')];
  const { choices } = run(['repair-tool-calls', 'repair-tool-arguments'], 'chat', { reply: { events } });
  expect(choices).toEqual([[['read', '{"n":1}']]]);
});

describe('fit-argument-types', () => {
  const fitted = (properties, text, more) => {
    const request = { tools: [chatTool('f', { type: 'object', properties, ...more })] };
    const events = [callChunk(0, 'a', 'f', ''), ...cut(text, [3]).map((piece) => argumentsChunk(0, piece)), DONE];
    return run(['fit-argument-types'], 'chat', { request, reply: { events } }).choices[0][0][1];
  };
  const list = { type: 'array', items: { type: 'integer' } };

  it.each([
    [
      { a: list },
      '{ "id": 9007199254740993, "a": "[9007199254740995]" }',
      '{ "id": 9007199254740993, "a": [9007199254740995] }',
    ],
    [{ a: { anyOf: [list, { type: 'null' }] } }, '{"a":"[\\"1\\"]"}', '{"a":[1]}'],
    [{ a: { type: 'BOOLEAN' }, 'b/c d': { type: 'number' } }, '{"a":"True","b/c d":"1.5"}', '{"a":true,"b/c d":1.5}'],
    [{ a: { $ref: '#/$defs/list' } }, '{"a":"[1]"}', '{"a":[1]}'],
  ])('reads the schema %j', (properties, text, expected) => {
    expect(fitted(properties, text, { $defs: { list } })).toBe(expected);
  });

  it.each([
    [{ a: { type: ['string', 'array'] } }, '{"a":"[1]"}'],
    [{ a: { type: 'integer' } }, '{"a":"1.5"}'],
    [{ a: { $ref: '#/nowhere' } }, '{"a":"1"}'],
    [{ a: list }, '{"a":"[1]","b'],
  ])('leaves alone, for the schema %j, %s', (properties, text) => expect(fitted(properties, text)).toBe(text));

  it('changes every copy of a Responses call', () => {
    const request = { tools: [{ type: 'function', name: 'f', parameters: { properties: { a: list } } }] };
    const stream = (text) => [CREATED, ...itemEvents(finishedCall('f', text), 0), completed(finishedCall('f', text))];
    const { events } = run(['fit-argument-types'], 'responses', { request, reply: { events: stream('{"a":"[1]"}') } });
    expect(events).toEqual(stream('{"a":[1]}'));
  });
});

it('takes finished arguments that are sent again in another spelling for a repeat, and not for a second call', () => {
  const events = [callChunk(0, 'a', 'read', '{"n": 1}'), callChunk(0, 'a', 'read', '{"n":1}')];
  expect(run(['repair-tool-calls'], 'chat', { reply: { events } }).choices).toEqual([[['read', '{"n": 1}']]]);
});

describe('repair-argument-json', () => {
  const mended = (text) => {
    const events = [callChunk(0, 'a', 'f', ''), ...cut(text, [3]).map((piece) => argumentsChunk(0, piece)), DONE];
    return run(['repair-argument-json'], 'chat', { reply: { events } }).choices[0][0][1];
  };

  it.each([
    [`{'a': 'say "it\\'s"', 'b': True,}`, '{"a": "say \\"it\'s\\"", "b": true}'],
    ['{a:<|"|>x\\y<|"|>,n:9007199254740993}', '{"a":"x\\\\y","n":9007199254740993}'],
    ['{"a":"<|\\"|>x<|\\"|>"}', '{"a":"x"}'],
    ['```json\n{"a":1}\n```', '{"a":1}'],
    ['{"a":1} That is all.', '{"a":1}'],
    ['{"a</arg_key>":1}', '{"a":1}'],
    ['a":1}', '{"a":1}'],
    ['{"a":"x"}{"a":"xy","b":1}', '{"a":"xy","b":1}'],
  ])('reads %s', (text, expected) => expect(mended(text)).toBe(expected));

  it.each(['{"a":1}{"a":2}', '{"a":1}, "b":2}', '{"a":"x"}{"a":"x', "{'a': 'x", '{"a":"say "hi" now"}', '{"a":[1}'])(
    'leaves %s, since it would lose or invent something',
    (text) => expect(mended(text)).toBe(text),
  );
});
