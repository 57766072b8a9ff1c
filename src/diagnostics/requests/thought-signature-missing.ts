import { formatPath } from '../../model/json';
import { unsignedCalls } from '../../rules/requests/fill-missing-signatures';
import {
  ASK,
  calling,
  GEMINI_ASK,
  GEMINI_CALL,
  GEMINI_RESULT,
  geminiTurn,
  toolMessage,
} from '../../rules/requests/history/examples';
import { andMore, defineFault, RESTORE, refusing } from './support/fault';

const refusal = refusing('Function call is missing a thought_signature in functionCall parts.');

export const thoughtSignatureMissing = defineFault({
  id: 'thought-signature-missing',
  title: 'A call came back without its thought signature',
  description: 'Gemini signs the first call of each step. Clients made for OpenAI drop the signature.',
  affects: 'Gemini 3',
  apis: ['gemini', 'chat'],
  wording: /missing (a |the )?`?thought.?signature|thought.?signature`? is (missing|required)/i,
  fix: [RESTORE, { rule: 'fill-missing-signatures' }],
  find(seen) {
    const calls = unsignedCalls(seen);
    const call = calls.at(-1);
    if (!call || /OpenRouter reasoning details/.test(seen.said)) return null;
    const message = `The call to ${call.name} at ${formatPath(call.path)} came back without its thought signature${andMore(calls)}.`;
    return { path: call.path, message };
  },
  examples: [
    {
      title: "In Gemini's own API",
      api: 'gemini',
      request: { contents: [GEMINI_ASK, geminiTurn('model', GEMINI_CALL), geminiTurn('user', GEMINI_RESULT)] },
      reply: refusal,
      finds: 'error',
      says: 'contents[1].parts[0]',
    },
    {
      title: 'In Chat Completions',
      api: 'chat',
      request: { messages: [ASK, calling('a'), toolMessage('a')] },
      reply: refusal,
      finds: 'error',
    },
  ],
});
