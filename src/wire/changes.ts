import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json, type JsonObject, type JsonPath } from '../model/json';
import { pushTo } from '../model/lists';
import { copy, type Edit, type EditValue, insert, quote, remove, set } from './edit';

/** For each object that `overlay` made, the one of the document that it stands for. */
const origins = new WeakMap<object, { object: JsonObject; path: JsonPath }>();

const own = (object: JsonObject, key: string): Json | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

const keysOf = (...objects: JsonObject[]): string[] => [...new Set(objects.flatMap((object) => Object.keys(object)))];

export const camelCase = (name: string): string =>
  name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** Some APIs take snake_case for camelCase anywhere. This gives the spelling that `holder` uses. */
export function keyOf(holder: JsonObject, name: string): string {
  if (name in holder) return name;
  return Object.keys(holder).find((key) => key.includes('_') && camelCase(key) === name) ?? name;
}

/** The elements of a list that did not change, as they were sent. */
function withSentElements(sent: Json | undefined, before: Json, after: Json | undefined): Json | undefined {
  if (!Array.isArray(sent) || !Array.isArray(before) || !Array.isArray(after) || sent.length !== before.length)
    return after;
  const spelled = new Map<string, Json[]>();
  for (const [at, element] of before.entries())
    if (element !== sent[at]) pushTo(spelled, JSON.stringify(element), sent[at] ?? null);
  return spelled.size > 0 ? after.map((element) => spelled.get(JSON.stringify(element))?.shift() ?? element) : after;
}

/**
 * Does to `sent`, which stands at `path`, what turns `before` into `after`. Those two are our own spellings of it, so
 * whatever we do not know of `sent`, or spell differently, stays as it is.
 */
export function overlay(sent: JsonObject, path: JsonPath, before: JsonObject, after: JsonObject): JsonObject {
  const changed = keysOf(before, after).filter((name) => !isDeepStrictEqual(before[name], after[name]));
  if (changed.length === 0) return sent;
  const result = { ...sent };
  for (const name of changed) {
    const key = keyOf(sent, name);
    const [was, old, next] = [own(sent, key), before[name] ?? {}, after[name] ?? {}];
    const inner = isObject(was) && was !== old && isObject(old) && isObject(next);
    const value = inner ? overlay(was, [...path, key], old, next) : withSentElements(was, old, after[name]);
    const emptied = inner && after[name] === undefined && Object.keys(value ?? {}).length === 0;
    if (value === undefined || emptied) delete result[key];
    else result[key] = value;
  }
  origins.set(result, { object: sent, path });
  return result;
}

/** A value for a new place. The strings and numbers that an overlay left alone take their spelling along. */
function moved(value: Json): EditValue {
  if (typeof value !== 'object' || value === null) return value;
  const origin = origins.get(value);
  let rebuilt = false;
  const members = Object.entries(value).map(([key, member]) => {
    if (member === undefined) return [key, member] as const;
    const kept = origin && typeof member !== 'object' && own(origin.object, key) === member;
    const next = kept ? copy([...origin.path, key]) : moved(member);
    rebuilt ||= next !== member;
    return [key, next] as const;
  });
  if (!rebuilt) return value;
  return Array.isArray(value) ? members.map(([, member]) => member ?? null) : Object.fromEntries(members);
}

/** Puts a value in another's place without comparing the two. */
export const replace = (path: JsonPath, value: Json): Edit => set(path, moved(value));

/** Elements that stay in their order stay in their place. The others are removed, inserted, or both. */
function listChanges(before: Json[], after: Json[], path: JsonPath): Edit[] {
  const positions = new Map(before.map((element, at) => [element, at]));
  const sources = after.map((element) =>
    isObject(element) ? positions.get(origins.get(element)?.object ?? element) : undefined,
  );
  if (before.length === after.length && sources.every((source, at) => (source ?? at) === at)) {
    return after.flatMap((element, at) => changes(before[at], element, [...path, at]));
  }
  const awaited = new Set(sources);
  if (!sources.some((source) => source !== undefined)) return [replace(path, after)];
  const edits: Edit[] = [];
  let next = 0;
  const removeUnawaited = (): void => {
    while (next < before.length && !awaited.has(next)) edits.push(remove([...path, next++]));
  };
  for (const [at, element] of after.entries()) {
    removeUnawaited();
    if (sources[at] !== next) edits.push(insert([...path, next], moved(element)));
    else for (const edit of changes(before[next], element, [...path, next++])) edits.push(edit);
    awaited.delete(sources[at]);
  }
  removeUnawaited();
  return edits;
}

/**
 * The edits that turn a document into a changed copy of it. Whatever the copy shares with the original is skipped
 * unread and keeps its bytes. A member set to `undefined` is removed.
 */
export function changes(before: Json | undefined, after: Json | undefined, path: JsonPath = []): Edit[] {
  if (before === after) return [];
  if (after === undefined) return [remove(path)];
  if (isObject(before) && isObject(after)) {
    if ((origins.get(after)?.object ?? before) !== before) return [replace(path, after)];
    return keysOf(before, after).flatMap((key) => changes(own(before, key), own(after, key), [...path, key]));
  }
  if (Array.isArray(before) && Array.isArray(after)) return listChanges(before, after, path);
  // Parsing rounded any big integer in it, so a value that becomes its own JSON text is quoted from the source.
  const isQuoted = typeof after === 'string' && typeof before === 'object' && after === JSON.stringify(before);
  return [set(path, isQuoted ? quote(path) : moved(after))];
}
