import { expect } from 'vitest';
import { ASK, anthropic, assistant, chat, gemini, responses, text, user } from './support/messages';
import { candidate, chunks, completion, message, refusal, response } from './support/replies';
import { useEngine } from './support/rig';
import { requestFaults } from './support/tables';

const connect = useEngine();
const NEXT = user('And the tests?');
const PLAN = 'Start with the Makefile.';
const loop = (fields = {}) => [ASK, chat.calls(['a'], fields), chat.result('a')];
const called = (...deltas: object[]) =>
  chunks([...deltas, { tool_calls: [{ index: 0, ...chat.call('a') }] }], 'tool_calls');
const passBack = (field: string) => `The \`${field}\` in the thinking mode must be passed back to the API.`;
const lacks = (words: string) => (body) => !JSON.stringify(body).includes(words);

const THINKING = { type: 'enabled', budget_tokens: 2048 };
const SIGNED = anthropic.thinking(PLAN, 'RXZlcnk=');
const REDACTED = { type: 'redacted_thinking', data: 'c2VhbGVk' };
const turn = (...blocks: object[]) => [ASK, assistant([...blocks, anthropic.call('a')]), user([anthropic.result('a')])];
const thought = (...blocks: object[]) => ({ json: message([...blocks, anthropic.call('a')], 'tool_use') });
const NO_THINKING = refusal.anthropic(
  'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.',
);

const NO_SIGNATURE =
  'Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly.';
const parallel = (fields = {}) => [
  gemini.ask,
  gemini.model(gemini.call('read', fields), gemini.call('stat')),
  gemini.user(gemini.result('read'), gemini.result('stat')),
];
const signedCall = (thought_signature: string) =>
  assistant(null, { tool_calls: [{ ...chat.call('a'), extra_content: { google: { thought_signature } } }] });

const PLAIN = responses.reasoning('rs_7', { content: [text(PLAN, 'reasoning_text')] });
const CALL = responses.call('a', { id: 'fc_7' });

requestFaults(connect, {
  'streamed reasoning is not passed back': {
    api: 'chat',
    earlier: [[{}, called({ reasoning_content: 'Start with ' }, { reasoning_content: 'the Makefile.' })]],
    request: { messages: loop() },
    refuses: [lacks(PLAN), refusal.openai(passBack('reasoning_content'))],
    becomes: { messages: loop({ reasoning_content: PLAN }) },
  },
  'reasoning is not passed back, and call ids repeat': {
    api: 'chat',
    earlier: [
      [{}, called({ reasoning_content: PLAN })],
      [{ messages: loop() }, completion(chat.calls(['a'], { reasoning_content: 'Once more.' }), 'tool_calls')],
    ],
    request: { messages: [...loop(), chat.calls(['a']), chat.result('a')] },
    refuses: [
      lacks(PLAN),
      refusal.openai('thinking is enabled but reasoning_content is missing in assistant tool call message at index 1'),
    ],
    becomes: {
      messages: [
        ...loop({ reasoning_content: PLAN }),
        chat.calls([expect.any(String)], { reasoning_content: 'Once more.' }),
        chat.result(expect.any(String)),
      ],
    },
  },
  'reasoning that was never seen is demanded': {
    api: 'chat',
    lossy: true,
    request: { messages: loop() },
    refuses: [({ messages }) => !messages[1].reasoning_content, refusal.openai(passBack('reasoning_content'))],
    becomes: { messages: loop({ reasoning_content: expect.stringMatching(/./) }) },
  },
  'reasoning is demanded under another name': {
    api: 'chat',
    request: { messages: loop({ reasoning: PLAN }) },
    refuses: [lacks('reasoning_content'), refusal.openai(passBack('reasoning_content'))],
    becomes: {
      messages: [ASK, expect.objectContaining(chat.calls(['a'], { reasoning_content: PLAN })), chat.result('a')],
    },
  },
  'a thinking block is not passed back to DeepSeek': {
    api: 'anthropic',
    earlier: [[{}, thought(SIGNED)]],
    request: { messages: turn() },
    refuses: [lacks(PLAN), refusal.openai(passBack('content[].thinking'))],
    becomes: { messages: turn(SIGNED) },
  },
  'a reasoning item is not passed back to DeepSeek': {
    api: 'responses',
    earlier: [[{}, { json: response([PLAIN, CALL]) }]],
    request: { input: [ASK, responses.call('a'), responses.result('a')] },
    refuses: [lacks(PLAN), refusal.openai(passBack('reasoning_text'))],
    becomes: { input: [ASK, PLAIN, expect.objectContaining(responses.call('a')), responses.result('a')] },
  },
  'reasoning is dropped, and the server does not mind': {
    api: 'chat',
    earlier: [[{}, called({ reasoning: PLAN })]],
    request: { messages: loop() },
    becomes: { messages: loop({ reasoning: PLAN }) },
  },
  'thinking is dropped, and the server does not mind': {
    api: 'anthropic',
    earlier: [[{}, thought(SIGNED)]],
    request: { messages: turn() },
    becomes: { messages: turn(SIGNED) },
  },
  'reasoning goes back under a name that the server ignores': {
    api: 'chat',
    earlier: [[{}, called({ reasoning_content: PLAN })]],
    request: { messages: loop({ reasoning: PLAN }) },
    becomes: {
      messages: [ASK, expect.objectContaining(chat.calls(['a'], { reasoning_content: PLAN })), chat.result('a')],
    },
  },
  'Groq refuses reasoning_content': {
    api: 'chat',
    request: { messages: loop({ reasoning_content: PLAN }) },
    refuses: [
      /reasoning_content/,
      refusal.openai(
        "'messages.1' : for 'role:assistant' the following must be satisfied[('messages.1' : property 'reasoning_content' is unsupported)]",
      ),
    ],
    becomes: { messages: loop({ reasoning: PLAN }) },
  },
  'Cerebras refuses reasoning_content': {
    api: 'chat',
    request: { messages: loop({ reasoning_content: PLAN }) },
    refuses: [
      /reasoning_content/,
      refusal.bedrock(
        "messages.1.assistant.reasoning_content: property 'messages.1.assistant.reasoning_content' is unsupported",
      ),
    ],
    becomes: { messages: loop({ reasoning: PLAN }) },
  },
  'a server refuses reasoning under any name': {
    api: 'chat',
    lossy: true,
    request: { messages: loop({ reasoning_content: PLAN }) },
    refuses: [
      /"reasoning/,
      refusal.flat(
        {
          detail: [
            {
              type: 'extra_forbidden',
              loc: ['body', 'messages', 1, 'assistant', 'reasoning_content'],
              msg: 'Extra inputs are not permitted',
            },
          ],
        },
        422,
      ),
    ],
    becomes: { messages: loop() },
  },
  'the signature of parallel Gemini calls is dropped': {
    api: 'gemini',
    earlier: [[{}, { json: candidate(gemini.call('read', { thoughtSignature: 'c2ln' }), gemini.call('stat')) }]],
    request: { contents: parallel() },
    refuses: [lacks('c2ln'), refusal.google(NO_SIGNATURE)],
    becomes: { contents: parallel({ thoughtSignature: 'c2ln' }) },
  },
  'a Gemini signature was never seen': {
    api: 'gemini',
    lossy: true,
    request: { contents: parallel() },
    refuses: [lacks('thoughtSignature'), refusal.google(NO_SIGNATURE)],
    becomes: { contents: parallel({ thoughtSignature: 'skip_thought_signature_validator' }) },
  },
  'a chat client drops the Gemini signature': {
    api: 'chat',
    earlier: [[{}, chunks([{ tool_calls: signedCall('c2ln').tool_calls }])]],
    request: { messages: loop() },
    refuses: [lacks('c2ln'), refusal.googleList(NO_SIGNATURE)],
    becomes: { messages: [ASK, signedCall('c2ln'), chat.result('a')] },
  },
  'thinking from a local server is unsigned': {
    api: 'anthropic',
    lossy: true,
    request: { messages: [ASK, assistant([anthropic.thinking(PLAN, ''), text('A tab.')]), NEXT] },
    refuses: [/"thinking"/, refusal.anthropic('messages.1.content.0: Invalid `signature` in `thinking` block')],
    becomes: { messages: [ASK, assistant([text('A tab.')]), NEXT] },
  },
  'thinking is signed by another provider': {
    api: 'anthropic',
    lossy: true,
    request: { messages: [ASK, assistant([SIGNED, text('A tab.')]), NEXT] },
    refuses: [/RXZlcnk/, refusal.anthropic('messages.1.content.0: Invalid `signature` in `thinking` block')],
    becomes: { messages: [ASK, assistant([text('A tab.')]), NEXT] },
  },
  'thinking blocks are dropped in a tool loop': {
    api: 'anthropic',
    earlier: [[{ thinking: THINKING }, thought(SIGNED, REDACTED, text('Looking.'))]],
    request: { thinking: THINKING, messages: turn(text('Looking.')) },
    refuses: [lacks('c2VhbGVk'), NO_THINKING],
    becomes: { messages: turn(SIGNED, REDACTED, text('Looking.')) },
  },
  'thinking blocks are edited and reordered': {
    api: 'anthropic',
    earlier: [[{ thinking: THINKING }, thought(SIGNED, text('Looking.'))]],
    request: { thinking: THINKING, messages: turn(text('Looking.'), { ...SIGNED, thinking: 'Start with…' }) },
    refuses: [
      lacks(PLAN),
      refusal.anthropic(
        'messages.1.content.1: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.',
      ),
    ],
    becomes: { messages: turn(SIGNED, text('Looking.')) },
  },
  'a thinking block that was never seen is demanded': {
    api: 'anthropic',
    lossy: true,
    request: { thinking: THINKING, messages: turn() },
    refuses: [/"enabled"/, NO_THINKING],
    becomes: { thinking: undefined },
  },
  'a gateway client drops thinking_blocks': {
    api: 'chat',
    earlier: [
      [{}, completion(chat.calls(['a'], { reasoning_content: PLAN, thinking_blocks: [SIGNED] }), 'tool_calls')],
    ],
    request: { messages: loop({ reasoning_content: PLAN }) },
    refuses: [
      lacks('RXZlcnk'),
      refusal.openai(`litellm.BadRequestError: AnthropicException - ${JSON.stringify(NO_THINKING.json)}`),
    ],
    becomes: { messages: loop({ reasoning_content: PLAN, thinking_blocks: [SIGNED] }) },
  },
  'thinking is bound to an earlier system prompt': {
    api: 'anthropic',
    lossy: true,
    headers: { 'anthropic-beta': 'files-api-2025-04-14' },
    request: { system: 'Changed.', thinking: THINKING, messages: turn(SIGNED) },
    refuses: [
      lacks('drop_block'),
      refusal.anthropic(
        'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation. Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".',
      ),
    ],
    becomes: { thinking: { ...THINKING, block_binding: { prefix_mismatch_behavior: 'drop_block' } } },
    also: ({ arrivedHeaders }) =>
      expect(arrivedHeaders['anthropic-beta']).toMatch(/^files-api-2025-04-14, ?thinking-binding-controls-2026-08-01$/),
  },
});
