import type { Content } from './block';
import type { Json, JsonObject, JsonPath } from './json';

/**
 * A node's `path` points at what it was read from in the request body. A changed copy of a node keeps that path, and with
 * it every field that no reader understands. A node that was never in the body has `NEW`.
 */
export const NEW: JsonPath = [];

export type Part = Content & { path: JsonPath };

/** Neighbouring Responses items from the model (reasoning, message, calls) form one assistant message. */
export interface Message {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  parts: Part[];
  path: JsonPath;
  /** Messages that a repair joined to this one. It is written with those of their fields that no reader understands. */
  absorbed?: Message[];
}

export const isInstruction = ({ role }: Message): boolean => role === 'system' || role === 'developer';

/** How many messages two histories begin with that are the very same objects, and so need no comparing. */
export function countShared<Item>(ours: readonly Item[], theirs: readonly Item[]): number {
  let count = 0;
  while (count < ours.length && ours[count] === theirs[count]) count++;
  return count;
}

/** The parts of the instructions, and then those of the history. */
export function allParts({ system, messages }: Prompt): Part[] {
  // Here and below, `flatMap` would take several times as long over a history.
  const all = [...system];
  for (const { parts } of messages) for (const part of parts) all.push(part);
  return all;
}

/** Maps each part of the instructions and the history. Whatever holds no changed part stays the same object. */
export function mapParts(prompt: Prompt, map: (part: Part) => Part | Part[]): Prompt {
  const mapped = (parts: Part[]): Part[] => {
    const next: Part[] = [];
    for (const part of parts) {
      const result = map(part);
      if (Array.isArray(result)) next.push(...result);
      else next.push(result);
    }
    return next.length === parts.length && next.every((part, at) => part === parts[at]) ? parts : next;
  };
  const messages = prompt.messages.map((message) => {
    const parts = mapped(message.parts);
    return parts === message.parts ? message : { ...message, parts };
  });
  const system = mapped(prompt.system);
  const isSame = system === prompt.system && countShared(messages, prompt.messages) === messages.length;
  return isSame ? prompt : { ...prompt, system, messages };
}

export interface ToolSpec {
  name: string;
  /** `function`, or the wire type of a freeform or hosted tool. */
  type: string;
  namespace?: string;
  namespaceDescription?: string;
  description?: string;
  /** The JSON Schema of a function's arguments, or the format of a freeform tool's input. */
  schema?: Json;
  /** For an API with two fields for a schema: the one that takes only part of JSON Schema, or the one that takes all. */
  schemaForm?: 'narrow' | 'full';
  strict?: boolean;
  path: JsonPath;
}

/** How the model is asked to answer. A member is absent where the request does not say. */
export interface Generation {
  maxTokens?: number;
  temperature?: number;
  topP?: number;
  topK?: number;
  presencePenalty?: number;
  frequencyPenalty?: number;
  seed?: number;
  stop?: string[];
  /** How many alternative replies. */
  choices?: number;
  /** With `names`, only those tools may be called. */
  toolChoice?: { mode: 'auto' | 'none' | 'required'; names?: string[] };
  parallelCalls?: boolean;
  /** Whether the model is to reason at all. */
  reasons?: boolean;
  effort?: string;
  /** In tokens. */
  reasoningBudget?: number;
  showsReasoning?: boolean;
  /** The reply is to be JSON, and to fit `schema` if there is one. */
  output?: { schema?: Json; name?: string; description?: string; strict?: boolean };
  /** Requests with one key share a prompt cache. */
  cacheKey?: string;
}

interface HeldHistory {
  /** The field that names it. */
  path: JsonPath;
  /** The server holds the instructions too, so a request that has none has not lost them. */
  instructions: boolean;
}

/** A request as a conversation, in any API. */
export interface Prompt {
  model: string | null;
  stream: boolean;
  /** From the API's own system field. System messages stay in `messages`. */
  system: Part[];
  tools: ToolSpec[];
  messages: Message[];
  /** The reply that this request continues, where it names one. */
  previousResponseId: string | null;
  /** Set where the server holds the history that comes before `messages`. It is not written. */
  held?: HeldHistory;
  generation: Generation;
  /** The top-level fields besides the model, instructions, tools and history, as they were sent. They are not written. */
  parameters: JsonObject;
}

export const emptyPrompt = (): Prompt => ({
  model: null,
  stream: false,
  system: [],
  tools: [],
  messages: [],
  previousResponseId: null,
  generation: {},
  parameters: {},
});

/** Something that did not reach the other side. */
export interface Loss {
  /** Where it stood: a JSON path, a header or an event. */
  place: string;
  what: string;
  /** It can change the answer, as a dropped tool, image or schema can. */
  material: boolean;
}
