// Two turns of a conversation, for examples: a reply that was `given`, and the request in which it is `returned`.
import type { Json, JsonObject } from '../../model/json';
import type { CheckExample } from '../check';
import { completion } from '../examples/replies';
import {
  ASK,
  assistant,
  calling,
  GEMINI_ASK,
  GEMINI_RESULT,
  geminiTurn,
  NEXT,
  toolMessage,
  toolResult,
  user,
} from '../examples/requests';

type TwoTurns = Pick<CheckExample, 'api' | 'previous' | 'request'>;

/** Both messages have these fields beside the call `a`. */
export const chatTurns = (given: JsonObject, returned: JsonObject, next = toolMessage('a')): TwoTurns => ({
  api: 'chat',
  previous: { request: { messages: [ASK] }, reply: { body: completion(calling('a', given), 'tool_calls') } },
  request: { messages: [ASK, calling('a', returned), next] },
});

export const anthropicTurns = (given: Json[], returned: Json[]): TwoTurns => ({
  api: 'anthropic',
  previous: { request: { messages: [ASK] }, reply: { body: { type: 'message', content: given } } },
  request: { messages: [ASK, assistant(returned), user([toolResult('a')])] },
});

export const geminiTurns = (given: Json[], returned: Json[]): TwoTurns => ({
  api: 'gemini',
  previous: { request: { contents: [GEMINI_ASK] }, reply: { body: { candidates: [{ content: { parts: given } }] } } },
  request: { contents: [GEMINI_ASK, geminiTurn('model', ...returned), geminiTurn('user', GEMINI_RESULT)] },
});

/** Two Chat turns whose requests have the fields of `first` and of `second`, with a system message each. */
export function prefixTurns(first: JsonObject, second: JsonObject): TwoTurns {
  const build = ({ system = 'Be brief.', ...fields }: JsonObject, ...more: Json[]): JsonObject => ({
    ...fields,
    messages: [{ role: 'system', content: system }, ASK, ...more],
  });
  const body = { ...completion({ content: 'Done' }), usage: { prompt_tokens: 1200 } };
  return {
    api: 'chat',
    previous: { request: build(first), reply: { body } },
    request: build(second, assistant('Done'), NEXT),
  };
}
