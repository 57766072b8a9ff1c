import type { Content } from './block';
import type { Json, JsonObject, JsonPath } from './json';

/** Every `path` points into the request body. */
export type Part = Content & { path: JsonPath };

/** Neighbouring Responses items from the model (reasoning, message, calls) form one assistant message. */
export interface Message {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  parts: Part[];
  path: JsonPath;
}

/** How many messages two histories begin with that are the very same objects, and so need no comparing. */
export function countShared(ours: readonly Message[], theirs: readonly Message[]): number {
  let count = 0;
  while (count < ours.length && ours[count] === theirs[count]) count++;
  return count;
}

export interface ToolSpec {
  name: string;
  /** `function`, or the wire type of a freeform or hosted tool. */
  type: string;
  namespace?: string;
  description?: string;
  schema?: Json;
  path: JsonPath;
}

/** A request as a conversation, in any API. */
export interface Prompt {
  model: string | null;
  stream: boolean;
  /** From the API's own system field. System messages stay in `messages`. */
  system: Part[];
  tools: ToolSpec[];
  messages: Message[];
  previousResponseId: string | null;
  /** The remaining top-level fields. */
  parameters: JsonObject;
}
