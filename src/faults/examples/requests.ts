// Short ways to spell a request as one API does, for examples. `support/sketch.ts` writes one for every API.

import type { Block, Content } from '../../model/block';
import type { Api } from '../../model/capture';
import type { Recall } from '../../model/decoded';
import type { Json, JsonObject } from '../../model/json';
import { chatCall } from './replies';

export const system = (content: Json): JsonObject => ({ role: 'system', content });
export const developer = (content: Json): JsonObject => ({ role: 'developer', content });
export const user = (content: Json): JsonObject => ({ role: 'user', content });
export const assistant = (content: Json, more?: JsonObject): JsonObject => ({ role: 'assistant', content, ...more });
export const text = (words: string): JsonObject => ({ type: 'text', text: words });

export const ASK = user('Run the tests');
export const NEXT = user('Now lint');

export const runCall = (id: string, args: string | JsonObject = '{}'): JsonObject => chatCall(id, 'run', args);
export const calling = (id: string, more?: JsonObject): JsonObject => ({
  role: 'assistant',
  tool_calls: [runCall(id)],
  ...more,
});
export const toolMessage = (id: string, content: Json = 'passed'): JsonObject => ({
  role: 'tool',
  tool_call_id: id,
  content,
});

export const toolUse = (id: string): JsonObject => ({ type: 'tool_use', id, name: 'run', input: {} });
export const toolResult = (id: string): JsonObject => ({ type: 'tool_result', tool_use_id: id, content: 'passed' });
export const thinking = (signature: string): JsonObject => ({ type: 'thinking', thinking: 'Use npm.', signature });

export const callItem = (id: string, more?: JsonObject): JsonObject => ({
  type: 'function_call',
  call_id: id,
  name: 'run',
  arguments: '{}',
  ...more,
});
export const outputItem = (id: string, output: Json = 'passed'): JsonObject => ({
  type: 'function_call_output',
  call_id: id,
  output,
});
export const reasoningItem = (more?: JsonObject): JsonObject => ({
  type: 'reasoning',
  id: 'rs_a',
  summary: [],
  ...more,
});
export const REASONING_TEXT = [{ type: 'reasoning_text', text: 'Use npm.' }];

export const geminiTurn = (role: string, ...parts: Json[]): JsonObject => ({ role, parts });
export const GEMINI_ASK = geminiTurn('user', { text: 'Run the tests' });
export const GEMINI_CALL = { functionCall: { name: 'run', args: {} } };
export const GEMINI_RESULT = { functionResponse: { name: 'run', response: { output: 'passed' } } };

export const SERVER = 'http://localhost:8080';

/** The recall of a conversation whose first reply held these blocks. */
export function recalled(api: Api, contents: Content[], upstream = new URL(SERVER).host): Recall {
  const blocks = contents.map(
    (content, index): Block => ({ ...content, index, frames: [], firstAt: 0, lastAt: 0, closed: true }),
  );
  return { replies: [{ turn: 0, exchange: 1, api, upstream, blocks }], toolOrder: [] };
}
