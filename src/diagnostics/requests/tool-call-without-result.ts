import { formatPath } from '../../model/json';
import {
  ASK,
  assistant,
  callItem,
  calling,
  GEMINI_ASK,
  GEMINI_CALL,
  GEMINI_RESULT,
  geminiTurn,
  NEXT,
  outputItem,
  toolMessage,
  toolUse,
} from '../../rules/requests/history/examples';
import { unanswered } from '../../rules/requests/pair-tool-results';
import { andMore, anyOf, defineFault, refusing } from './support/fault';
import { NO_CALL, NO_RESULT } from './support/pairing';

export const toolCallWithoutResult = defineFault({
  id: 'tool-call-without-result',
  title: 'A tool call has no result behind it',
  description:
    'After an interrupt or a compaction, the history holds a call whose result is missing or stands further on. The fault stays in the history, so every later turn fails too.',
  affects: 'Anthropic, OpenAI, Gemini and most hosted APIs',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'],
  wording: anyOf(NO_RESULT, NO_CALL),
  unprompted: true,
  fix: [{ rule: 'pair-tool-results' }],
  find(seen) {
    const links = unanswered(seen);
    const [link] = links;
    if (!link) return null;
    const { call, result } = link;
    const flaw = result ? `has its result at ${formatPath(result.path)}, not directly behind it` : 'has no result';
    return {
      path: call.path,
      message: `The call to ${call.name} at ${formatPath(call.path)} ${flaw}${andMore(links)}.`,
    };
  },
  examples: [
    {
      title: 'An interrupted call',
      api: 'anthropic',
      request: { messages: [ASK, assistant([toolUse('a')]), NEXT] },
      reply: refusing('messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a.'),
      finds: 'error',
      says: 'The call to run at messages[1].content[0] has no result',
    },
    {
      title: 'A late result, not yet refused',
      api: 'chat',
      request: { messages: [ASK, calling('a'), NEXT, toolMessage('a')] },
      finds: 'info',
      says: 'has its result at messages[3]',
    },
    {
      title: 'Responses split over two turns',
      api: 'gemini',
      request: {
        contents: [
          GEMINI_ASK,
          geminiTurn('model', GEMINI_CALL, GEMINI_CALL),
          geminiTurn('user', GEMINI_RESULT),
          geminiTurn('user', GEMINI_RESULT),
        ],
      },
      reply: refusing('Please ensure that the number of function response parts is equal to the number of calls.'),
      finds: 'error',
    },
    {
      title: 'Parallel calls answered out of order',
      api: 'responses',
      request: { input: [ASK, callItem('a'), callItem('b'), outputItem('b'), outputItem('a')] },
      finds: null,
    },
  ],
});
