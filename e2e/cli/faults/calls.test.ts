import { expect } from 'vitest';
import { ASK, anthropic, assistant, chat, gemini, responses, system, text, user } from './support/messages';
import { refusal } from './support/replies';
import { useEngine } from './support/rig';
import { requestFaults } from './support/tables';

const connect = useEngine();
const NEXT = user('Never mind, try the tests.');
const holding = (words: string) => expect.toSatisfy((value) => JSON.stringify(value).includes(words));
const UNANSWERED =
  "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";

requestFaults(connect, {
  'two of three parallel calls have no result': {
    api: 'chat',
    request: { messages: [ASK, chat.calls(['a', 'b', 'c']), chat.result('a'), NEXT] },
    refuses: [({ messages }) => messages.length < 6, refusal.openai(UNANSWERED)],
    becomes: {
      messages: [
        ASK,
        chat.calls(['a', 'b', 'c']),
        chat.result('a'),
        chat.result('b', expect.any(String)),
        chat.result('c', expect.any(String)),
        NEXT,
      ],
    },
  },
  'a result comes after the user spoke, and the server does not mind': {
    api: 'chat',
    request: { messages: [ASK, chat.calls(['a']), NEXT, chat.result('a')] },
    becomes: { messages: [ASK, chat.calls(['a']), chat.result('a'), NEXT] },
  },
  'a function call has no output': {
    api: 'responses',
    request: { input: [ASK, responses.call('a'), NEXT] },
    refuses: [({ input }) => input.length < 4, refusal.openai('No tool output found for function call a.')],
    becomes: { input: [ASK, responses.call('a'), responses.result('a', expect.any(String)), NEXT] },
  },
  'results of one turn are split over two messages': {
    api: 'anthropic',
    request: {
      messages: [
        ASK,
        assistant([anthropic.call('a'), anthropic.call('b')]),
        user([anthropic.result('a')]),
        user([anthropic.result('b')]),
      ],
    },
    refuses: [
      ({ messages }) => messages[2].content.length < 2,
      refusal.anthropic('messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b.'),
    ],
    becomes: {
      messages: [
        ASK,
        assistant([anthropic.call('a'), anthropic.call('b')]),
        user([anthropic.result('a'), anthropic.result('b')]),
      ],
    },
  },
  'Gemini gets fewer responses than calls': {
    api: 'gemini',
    request: {
      contents: [
        gemini.ask,
        gemini.model(gemini.call('read'), gemini.call('stat')),
        gemini.user(gemini.result('read')),
      ],
    },
    refuses: [
      ({ contents }) => contents[2].parts.length < 2,
      refusal.google(
        'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
      ),
    ],
    becomes: {
      contents: [
        gemini.ask,
        gemini.model(gemini.call('read'), gemini.call('stat')),
        gemini.user(gemini.result('read'), gemini.result('stat', expect.any(Object))),
      ],
    },
  },
  'compaction left a tool message without its call': {
    api: 'chat',
    lossy: true,
    request: { messages: [system('Be exact.'), chat.result('gone'), NEXT] },
    refuses: [
      /"tool"/,
      refusal.openai("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"),
    ],
    becomes: { messages: [system('Be exact.'), user(holding('all: build')), NEXT] },
  },
  'compaction left a tool_result without its call': {
    api: 'anthropic',
    lossy: true,
    request: { messages: [user([anthropic.result('gone'), text('Go on.')])] },
    refuses: [
      /tool_result/,
      refusal.anthropic('messages.0.content.0: unexpected `tool_use_id` found in `tool_result` blocks: gone.'),
    ],
    becomes: { messages: [user([text(expect.stringContaining('all: build')), text('Go on.')])] },
  },
  'compaction left an output without its call': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, responses.result('gone')] },
    refuses: [/function_call_output/, refusal.openai('No tool call found for function call output with call_id gone.')],
    becomes: { input: [ASK, expect.objectContaining(user(holding('all: build')))] },
  },
  'cut-off arguments are replayed in chat': {
    api: 'chat',
    request: { messages: [ASK, assistant(null, { tool_calls: [chat.call('a', '{"path":"Ma')] }), chat.result('a')] },
    refuses: [/Ma"}/, refusal.flat('Unterminated string starting at: line 1 column 9 (char 8)')],
    becomes: {
      messages: [
        ASK,
        assistant(null, { tool_calls: [chat.call('a', JSON.stringify({ _unparsed: '{"path":"Ma' }))] }),
        chat.result('a'),
      ],
    },
  },
  'cut-off arguments are replayed in Responses': {
    api: 'responses',
    request: { input: [ASK, responses.call('a', { arguments: '{"path":' }), responses.result('a')] },
    refuses: [
      ({ input }) => !input[1].arguments.endsWith('}'),
      refusal.llama('Failed to parse tool call arguments as JSON: parse error'),
    ],
    becomes: {
      input: [
        ASK,
        responses.call('a', { arguments: JSON.stringify({ _unparsed: '{"path":' }) }),
        responses.result('a'),
      ],
    },
  },
  'empty and object arguments are replayed': {
    api: 'chat',
    request: {
      messages: [
        ASK,
        assistant(null, { tool_calls: [chat.call('a', ''), chat.call('b', { path: 'Makefile' })] }),
        chat.result('a'),
        chat.result('b'),
      ],
    },
    refuses: [/"arguments":(""|{)/, refusal.openai('invalid tool call arguments')],
    becomes: {
      messages: [
        ASK,
        assistant(null, { tool_calls: [chat.call('a', '{}'), chat.call('b')] }),
        chat.result('a'),
        chat.result('b'),
      ],
    },
  },
  'Mistral wants nine-character ids': {
    api: 'chat',
    request: {
      messages: [
        ASK,
        chat.calls(['call_0000000_1', 'call_0000000_2']),
        chat.result('call_0000000_1'),
        chat.result('call_0000000_2'),
      ],
    },
    refuses: [/call_0/, refusal.flat('Tool call id was call_0000000_1 but must be a-z, A-Z, 0-9, with a length of 9.')],
    becomes: {
      messages: [
        ASK,
        chat.calls(Array(2).fill(expect.stringMatching(/^[a-zA-Z0-9]{9}$/))),
        chat.result(expect.any(String)),
        chat.result(expect.any(String)),
      ],
    },
    also({ arrived: { messages } }) {
      expect(messages[1].tool_calls.map(({ id }) => id)).toEqual([messages[2].tool_call_id, messages[3].tool_call_id]);
      expect(messages[2].tool_call_id).not.toBe(messages[3].tool_call_id);
    },
  },
  'Anthropic refuses punctuation in an id': {
    api: 'anthropic',
    request: { messages: [ASK, assistant([anthropic.call('fn.read:7')]), user([anthropic.result('fn.read:7')])] },
    refuses: [
      /read:7/,
      refusal.anthropic("messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"),
    ],
    becomes: {
      messages: [
        ASK,
        assistant([anthropic.call(expect.stringMatching(/^[\w-]+$/))]),
        user([anthropic.result(expect.any(String))]),
      ],
    },
    also: ({ arrived: { messages } }) => expect(messages[2].content[0].tool_use_id).toBe(messages[1].content[0].id),
  },
  'tool_use ids restart each turn': {
    api: 'anthropic',
    request: {
      messages: [
        ASK,
        assistant([anthropic.call('t0')]),
        user([anthropic.result('t0')]),
        assistant([anthropic.call('t0')]),
        user([anthropic.result('t0', 'new')]),
      ],
    },
    refuses: [
      ({ messages }) => messages[3].content[0].id === 't0',
      refusal.anthropic('messages.3.content.0: `tool_use` ids must be unique'),
    ],
    becomes: {
      messages: [
        ASK,
        assistant([anthropic.call('t0')]),
        user([anthropic.result('t0')]),
        assistant([anthropic.call(expect.any(String))]),
        user([anthropic.result(expect.any(String), 'new')]),
      ],
    },
    also: ({ arrived: { messages } }) => expect(messages[4].content[0].tool_use_id).toBe(messages[3].content[0].id),
  },
  'chat ids restart each turn, and the server does not mind': {
    api: 'chat',
    request: { messages: [ASK, chat.calls(['t0']), chat.result('t0'), chat.calls(['t0']), chat.result('t0', 'new')] },
    becomes: {
      messages: [
        ASK,
        chat.calls(['t0']),
        chat.result('t0'),
        chat.calls([expect.stringMatching(/^(?!t0$)/)]),
        chat.result(expect.any(String), 'new'),
      ],
    },
    also: ({ arrived: { messages } }) => expect(messages[4].tool_call_id).toBe(messages[3].tool_calls[0].id),
  },
});
