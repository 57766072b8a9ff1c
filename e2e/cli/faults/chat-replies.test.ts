import { expect } from 'vitest';
import { sse } from '../../support/model-server';
import { eventsOf } from './support/client';
import { ARGS, ASK, assistant, chat, text } from './support/messages';
import { chunk, chunks, completion, DONE, ndjson } from './support/replies';
import { useEngine } from './support/rig';
import { replyFaults, unrepairable } from './support/tables';

const connect = useEngine();
const PLAN = 'Tabs or spaces…';
const ANSWERED = { reasoning_content: PLAN, content: 'A tab.', finish: 'stop' };
const TOOLS = { tools: [chat.tool()] };
const said = (...pieces: string[]) => chunks(pieces.map((content) => ({ content })));
const called = (...calls: object[]) =>
  chunks(
    calls.map((call) => ({ tool_calls: [call] })),
    'tool_calls',
  );
const more = (args: string, fields = {}) => ({ ...fields, function: { arguments: args } });
const reads = (...tool_calls: object[]) => ({ tool_calls, finish: 'tool_calls' });
const ID = expect.stringMatching(/./);
const [HEAD, TAIL] = [ARGS.slice(0, 9), ARGS.slice(9)];
const HARMONY = `<|channel|>analysis<|message|>${PLAN}<|end|><|start|>assistant<|channel|>final<|message|>A tab.<|return|>`;
const PARTS = [{ type: 'thinking', thinking: [text(PLAN)] }, text('A tab.')];
const USAGE = { prompt_tokens: 9, completion_tokens: 3, total_tokens: 12 };

const ollamaSaid = (...pieces: string[]) =>
  ndjson(...pieces.map((content) => ({ message: assistant(content), done: false })), {
    message: assistant(''),
    done: true,
    done_reason: 'stop',
  });
function ollamaAnswered({ text: lines }) {
  const joined = (field: string) =>
    eventsOf(lines)
      .map(({ message }) => message[field] ?? '')
      .join('');
  expect([joined('thinking'), joined('content')]).toEqual([PLAN, 'A tab.']);
}

const spellings = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<seed:think>', '</seed:think>'],
  ['<mm:think>', '</mm:think>'],
  ['[THINK]', '[/THINK]'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|channel>thought', '<channel|>'],
];

replyFaults(connect, {
  ...Object.fromEntries(
    spellings.map(([open, close]) => [
      `reasoning in ${open}, a character a chunk`,
      { api: 'chat', reply: said(...`${open}${PLAN}${close}A tab.`), reads: ANSWERED },
    ]),
  ),
  'think tags in a whole reply': {
    api: 'chat',
    reply: completion(assistant(`\n<think>${PLAN}</think>A tab.`)),
    reads: ANSWERED,
  },
  'think tags from Ollama': {
    api: 'ollama',
    reply: ollamaSaid('<th', `ink>${PLAN}</`, 'think>A tab.'),
    also: ollamaAnswered,
  },
  'only a closing tag': { api: 'chat', reply: said(PLAN, '</thi', 'nk>', 'A tab.'), reads: ANSWERED },
  'only a closing tag from Ollama': {
    api: 'ollama',
    reply: ollamaSaid(PLAN, '</think>', 'A tab.'),
    also: ollamaAnswered,
  },
  'channel markers in a stream': { api: 'chat', reply: said(...HARMONY.match(/.{1,7}/g)), reads: ANSWERED },
  'channel markers in a whole reply': { api: 'chat', reply: completion(assistant(HARMONY)), reads: ANSWERED },
  'content is an array, streamed': {
    api: 'chat',
    reply: chunks(PARTS.map((part) => ({ content: [part] }))),
    reads: ANSWERED,
  },
  'content is an array, whole': { api: 'chat', reply: completion(assistant(PARTS)), reads: ANSWERED },
  ...Object.fromEntries(
    Object.entries({
      reasoning: PLAN,
      reasoning_text: PLAN,
      thinking: PLAN,
      reasoning_details: [{ type: 'reasoning.text', index: 0, text: PLAN }],
      thinking_blocks: [{ type: 'thinking', thinking: PLAN, signature: 'c2ln' }],
      tensorzero_extra_content: [{ type: 'thought', id: '0', insert_index: 0, text: PLAN }],
    }).map(([field, value]) => [
      `reasoning is named ${field}`,
      {
        api: 'chat',
        reply: chunks([{ [field]: value }, { content: 'A tab.' }]),
        reads: expect.objectContaining({ ...ANSWERED, ...(Array.isArray(value) && { [field]: value }) }),
      },
    ]),
  ),
  'a thought after text is numbered as if it came first': {
    api: 'chat',
    reply: chunks([
      { content: 'Looking.' },
      { tensorzero_extra_content: [{ type: 'thought', id: '0', insert_index: 0, text: PLAN }] },
    ]),
    reads: expect.objectContaining({
      tensorzero_extra_content: [{ type: 'thought', id: '0', insert_index: 1, text: PLAN }],
    }),
  },
  'calls have no index': {
    api: 'chat',
    reply: called(chat.call('a', HEAD), more(TAIL), chat.call('b')),
    reads: reads(chat.call('a'), chat.call('b')),
  },
  'every call has index 0, with CRLF': {
    api: 'chat',
    reply: called(
      ...['a', 'b', 'c'].flatMap((id) => [{ index: 0, ...chat.call(id, '') }, more(ARGS, { index: 0 })]),
    ).replaceAll('\n', '\r\n'),
    reads: reads(chat.call('a'), chat.call('b'), chat.call('c')),
  },
  'indexes start at 2 and skip': {
    api: 'chat',
    reply: called({ index: 2, ...chat.call('a', HEAD) }, { index: 5, ...chat.call('b') }, more(TAIL, { index: 2 })),
    reads: reads(chat.call('a'), chat.call('b')),
  },
  'a call has no id and no type': {
    api: 'chat',
    reply: called({ index: 0, function: chat.call('').function }),
    reads: reads(chat.call(ID)),
  },
  'whole calls have empty ids': {
    api: 'chat',
    reply: completion(chat.calls(['', '']), 'tool_calls'),
    reads: reads(chat.call(ID), chat.call(ID)),
  },
  'the id changes with every fragment': {
    api: 'chat',
    reply: called({ index: 0, ...chat.call('a', HEAD) }, more(TAIL, { index: 0, id: 'b' })),
    reads: reads(chat.call('a')),
  },
  'the name repeats': {
    api: 'chat',
    reply: called({ index: 0, ...chat.call('a', HEAD) }, { index: 0, ...chat.call('a', TAIL) }),
    reads: reads(chat.call('a')),
  },
  'the name comes late': {
    api: 'chat',
    reply: called({ index: 0, ...chat.call('a', HEAD, '') }, { index: 0, function: { name: 'read', arguments: TAIL } }),
    reads: reads(chat.call('a')),
    also: ({ text: stream }) => expect(stream.match(/"name":"(\w*)"/)[1]).toBe('read'),
  },
  'a channel marker sticks to a name': {
    api: 'chat',
    request: TOOLS,
    reply: called({ index: 0, ...chat.call('a', ARGS, 'read<|channel|>commentary') }),
    reads: reads(chat.call('a')),
  },
  'streamed arguments are empty or an object': {
    api: 'chat',
    reply: called({ index: 0, ...chat.call('a', '') }, { index: 1, ...chat.call('b', JSON.parse(ARGS)) }),
    reads: reads(chat.call('a', '{}'), chat.call('b')),
  },
  'whole arguments are empty or an object': {
    api: 'chat',
    reply: completion(
      assistant(null, { tool_calls: [chat.call('a', JSON.parse(ARGS)), chat.call('b', '')] }),
      'tool_calls',
    ),
    reads: reads(chat.call('a'), chat.call('b', '{}')),
  },
  'a reply reuses an id of the history': {
    api: 'chat',
    request: { messages: [ASK, chat.calls(['read:0']), chat.result('read:0')] },
    reply: called({ index: 0, ...chat.call('read:0') }),
    reads: reads(chat.call(expect.stringMatching(/^(?!read:0$)./))),
  },
  'calls end with stop, and have no index': {
    api: 'chat',
    reply: chunks([{ tool_calls: [chat.call('a'), chat.call('b')] }]),
    reads: reads(chat.call('a'), chat.call('b')),
  },
  'a whole reply with a call ends with stop': {
    api: 'chat',
    reply: completion(chat.calls(['a'])),
    reads: reads(chat.call('a')),
  },
  'the finish reason comes twice': {
    api: 'chat',
    reply: called({ index: 0, ...chat.call('a') }).replace(DONE, chunk({}, 'tool_calls') + DONE),
    reads: reads(chat.call('a')),
  },
  'the end marker is missing': {
    api: 'chat',
    reply: said('A tab.').replace(DONE, ''),
    also: (reply) => expect(reply.text).toBe(said('A tab.')),
  },
  'the finish reason is missing': {
    api: 'chat',
    lossy: true,
    reply: chunk(assistant('A tab.')) + DONE,
    reads: { content: 'A tab.', finish: 'stop' },
  },
  'the usage chunk has no choice': {
    api: 'chat',
    lossy: true,
    reply: said('A tab.').replace(DONE, sse({ choices: [], usage: USAGE }) + DONE),
    also: (reply) =>
      expect(eventsOf(reply.text).at(-1)).toEqual({
        ...eventsOf(reply.text)[0],
        choices: [{ index: 0, delta: {}, finish_reason: null }],
        usage: USAGE,
      }),
  },
  'a comment is wrapped in data': {
    api: 'chat',
    reply: `data: : still here\n\n${said('A tab.')}`,
    reads: { content: 'A tab.', finish: 'stop' },
  },
  'a comment makes an empty event': {
    api: 'chat',
    reply: `: QUEUED\n\n: QUEUED\n\n${said('A tab.')}`,
    also: (reply) => expect(reply.text).toMatch(/^(:.*\n){2}data: /),
  },
});

const leaks = [
  '<tool_call>\n{"name":"read","arguments":{"path":"a"}}\n</tool_call>',
  '<function=read>\n<parameter=path>a</parameter>\n</function>',
  '<tool_call>read<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>',
  '<minimax:tool_call><invoke name="read"></invoke></minimax:tool_call>',
  '<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0',
  '[TOOL_CALLS]read[ARGS]{"path":"a"}',
  '<｜DSML｜function_calls><｜DSML｜invoke name="read">',
];

unrepairable(connect, {
  ...Object.fromEntries(
    leaks.map((markup) => [
      `a call leaks as ${markup.replace(/\s/g, '').slice(0, 20)}`,
      { api: 'chat', request: TOOLS, reply: said('Looking. ', markup), says: /call/ },
    ]),
  ),
  'a call leaks inside reasoning': {
    api: 'chat',
    request: TOOLS,
    reply: chunks([{ reasoning_content: leaks[0] }]),
    says: /call/,
  },
  'channel markers were stripped': {
    api: 'chat',
    reply: said(`analysis${PLAN}`, 'assistantfinal', 'A tab.'),
    says: /channel|harmony/i,
  },
  'arguments are cut off': {
    api: 'chat',
    reply: chunks([{ tool_calls: [{ index: 0, ...chat.call('a', HEAD) }] }], 'length'),
    says: /JSON|cut/,
  },
  'a call never gets a name': {
    api: 'chat',
    reply: completion(assistant(null, { tool_calls: [chat.call('a', ARGS, '')] }), 'tool_calls'),
    says: /name/,
  },
});
