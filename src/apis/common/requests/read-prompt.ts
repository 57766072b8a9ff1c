import type { Content } from '../../../model/block';
import { asArray, asObject, asString, isObject, type Json, type JsonObject, type JsonPath } from '../../../model/json';
import { oneOf } from '../../../model/patterns';
import { countShared, emptyPrompt, type Message, type Part, type Prompt, type ToolSpec } from '../../../model/prompt';
import { defined, extended, text } from '../content';
import { asBoolean } from './generation';

/** A prompt from what a dialect read. Fields of `body` that `read` does not list become its parameters. */
export function promptOf(body: JsonObject, read: string[], found: Partial<Prompt>): Prompt {
  const taken = ['model', 'stream', ...read];
  return {
    ...emptyPrompt(),
    model: asString(body.model) ?? null,
    stream: body.stream === true,
    parameters: Object.fromEntries(Object.entries(body).filter(([key]) => !taken.includes(key))),
    ...defined(found),
  };
}

const ROLES = new Map<unknown, Message['role']>([
  ['system', 'system'],
  ['developer', 'developer'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);

export const roleOf = (role: unknown): Message['role'] => ROLES.get(role) ?? 'user';

/** Reads each object of a list, with its path. */
export function readEach<T>(list: unknown, path: JsonPath, read: (item: JsonObject, path: JsonPath) => T | T[]): T[] {
  return asArray(list).flatMap((item, at) => read(asObject(item), [...path, at]));
}

/**
 * Reads a history with `read`. The items that a RepeatParser has handed on from the last request are not read again,
 * and give the very same messages.
 */
export function historyReader(
  read: (item: JsonObject, path: JsonPath) => Message,
): (list: Json | undefined, path: JsonPath) => Message[] {
  // By its first item, the last list that was read.
  const known = new WeakMap<JsonObject, { items: Json[]; messages: Message[] }>();
  return (list, path) => {
    const items = asArray(list);
    const [first] = items;
    const last = isObject(first) ? known.get(first) : undefined;
    const messages = last?.messages.slice(0, countShared(items, last.items)) ?? [];
    for (let at = messages.length; at < items.length; at++) messages.push(read(asObject(items[at]), [...path, at]));
    if (isObject(first)) known.set(first, { items, messages });
    return messages;
  };
}

/** The parts of a field that holds either a string or a list of content items. */
export function partsOf(value: Json | undefined, path: JsonPath, read: (item: JsonObject) => Content): Part[] {
  const source = String(path.at(-1));
  if (typeof value === 'string') return [extended(text(value, source), { path })];
  return asArray(value).map((item, at) =>
    extended(typeof item === 'string' ? text(item, source) : read(asObject(item)), { path: [...path, at] }),
  );
}

/** The same for a history whose items are each a role and a content. */
export const messagesReader = (read: (item: JsonObject) => Content): ReturnType<typeof historyReader> =>
  historyReader(({ role, content }, path) => ({
    role: roleOf(role),
    parts: partsOf(content, [...path, 'content'], read),
    path,
  }));

/** A hosted tool has no name, and goes by its type. */
export function toolSpec(type: string, tool: JsonObject, schema: Json | undefined, path: JsonPath): ToolSpec {
  const name = asString(tool.name) ?? (type === 'function' ? '' : type);
  const [description, strict] = [asString(tool.description), asBoolean(tool.strict)];
  return defined({ name, type, description, schema: schema ?? undefined, strict, path });
}

/** The name in `…/models/NAME:method`, `/model/NAME/method` or `/deployments/NAME/…`. It may hold `/` or `:` itself. */
const MODEL_IN_URL = new RegExp(
  oneOf(
    /((?<=\/v\d\w{0,9}\/models\/)[^?]{1,300}|(?<=\/models\/)[^/?]+)(?=(:|%3A)[a-z]+\/?(\?|$))/,
    /(?<=\/model\/)[^?]+(?=\/(converse|invoke))/,
    /(?<=\/deployments\/)[^/?]+(?=\/)/,
  ),
  'i',
);

export const withModelInUrl = (url: string, model: string): string =>
  url.replace(MODEL_IN_URL, encodeURIComponent(model));

export function modelInUrl(url: string): string | null {
  const name = MODEL_IN_URL.exec(url)?.[0];
  try {
    return name ? decodeURIComponent(name) : null;
  } catch {
    return name ?? null;
  }
}
