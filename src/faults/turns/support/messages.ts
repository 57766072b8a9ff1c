import { asArray, asObject, isObject, type JsonObject, type JsonPath, valueAt } from '../../../model/json';
import { takeUntil } from '../../../model/lists';
import { isInstruction, type Message, type Part } from '../../../model/prompt';
import { text } from '../../support/sketch';

export const UNWRITTEN_TURN = 'The model reads a turn that nobody wrote';

/** What the client wrote in a node's place. Empty for a new node, and for one that was a bare string. */
export const sentAt = (body: JsonObject, { path }: { path: JsonPath }): JsonObject =>
  asObject(path.length ? valueAt(body, path) : undefined);

/** The request goes on with a turn that the server paused, which must come back as it was. */
export const isResumed = (body: JsonObject): boolean => Boolean(valueAt(body, ['resumption', 'token']));

const ROLES: unknown[] = [undefined, 'system', 'developer', 'user', 'assistant', 'model', 'tool', 'function'];

/** Who speaks. Null for an item or a role that we do not know, which no repair may take for a turn. */
export function speakerOf(message: Message, body: JsonObject): Message['role'] | null {
  const [first] = message.parts;
  const isItem = message.parts.length === 1 && first?.kind === 'other' && first.path.length === message.path.length;
  if (isItem && message.path.length > 0 && message.role !== 'assistant') return null;
  return message.role !== 'user' || ROLES.includes(sentAt(body, message).role) ? message.role : null;
}

export const isSystem = (message: Message, body: JsonObject): boolean =>
  isInstruction(message) && speakerOf(message, body) !== null;

/** The system messages before the conversation begins. Codex declares tools among them. */
export function leadingSystem(messages: Message[], body: JsonObject): Message[] {
  const opening = takeUntil(messages, (message) => !isSystem(message, body) && speakerOf(message, body) !== null);
  return opening.filter((message) => isSystem(message, body));
}

const KNOWN_FIELDS = ['role', 'content', 'parts', 'type', 'text', 'id', 'status', 'annotations'];

/** The fields of a message or a text that say something besides its role and its words. */
export function otherFields(body: JsonObject, node: Message | Part): string[] {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? asArray(value).length > 0 : Boolean(value));
  return Object.entries(sentAt(body, node)).flatMap(([key, value]) =>
    isSet(value) && !KNOWN_FIELDS.includes(key) ? [key] : [],
  );
}

/** Neighbouring texts as one, where `joins` allows both. */
export function joinTexts(parts: Part[], joins: (part: Part) => boolean): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (last?.kind !== 'text' || part.kind !== 'text' || !joins(last) || !joins(part)) joined.push(part);
    else
      joined[joined.length - 1] = text(
        last.text && part.text ? `${last.text}\n\n${part.text}` : last.text || part.text,
      );
  }
  return joined;
}

/** `host` with these parts, in the place of itself and of `others`, whose unknown fields it takes along. */
export function absorb(host: Message, others: Message[], parts: Part[]): Message {
  const absorbed = [host.absorbed ?? [], ...others.map((other) => [other, ...(other.absorbed ?? [])])].flat();
  return { ...host, parts, absorbed };
}

/** Whether the client wrote this as a bare string, and not as an entry of a list. */
export const isBareText = (part: Part, body: JsonObject): boolean =>
  part.path.length === 0 || !isObject(valueAt(body, part.path));

/** Splits a list wherever two neighbours do not belong together. */
export function runsOf<T>(list: T[], together: (earlier: T, later: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of list) {
    const run = runs.at(-1);
    if (run && together(run.at(-1) as T, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
