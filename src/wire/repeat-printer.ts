import type { Json, JsonObject } from '../model/json';
import { printExactly } from './exact-integers';

interface Printed {
  value: Json | undefined;
  bytes: Buffer;
}

const COMMA = Buffer.from(',');

/** By conversation, each member of its last body: the items of a list, or else the one value. */
const lastBodies = new WeakMap<object, Map<string, Printed[]>>();

/** Equal, with keys in the same order. A text that is shared is not read. */
function printsAlike(ours: Json | undefined, theirs: Json | undefined): boolean {
  if (ours === theirs) return true;
  if (typeof ours !== 'object' || typeof theirs !== 'object' || !ours || !theirs) return false;
  const [ourKeys, theirKeys] = [Object.keys(ours), Object.keys(theirs)];
  return (
    Array.isArray(ours) === Array.isArray(theirs) &&
    ourKeys.length === theirKeys.length &&
    ourKeys.every((key, at) => key === theirKeys[at] && printsAlike(Reflect.get(ours, key), Reflect.get(theirs, key)))
  );
}

function printItems(items: Json[], last: Printed[] = []): Printed[] {
  return items.map((value, at) => {
    const earlier = last[at];
    return earlier && printsAlike(earlier.value, value) ? earlier : { value, bytes: Buffer.from(printExactly(value)) };
  });
}

/**
 * The bytes of `printExactly`, for one request of a conversation. What it repeats from the last one is not printed again.
 * `conversation` is any object that those requests share, and what is kept goes with it.
 */
export function printRepeating(body: JsonObject, conversation: object): Buffer {
  const members = new Map<string, Printed[]>();
  const pieces = [Buffer.from('{')] as Buffer[];
  for (const [key, value] of Object.entries(body)) {
    if (value === undefined) continue;
    const isList = Array.isArray(value);
    const items = printItems(isList ? value : [value], lastBodies.get(conversation)?.get(key));
    pieces.push(Buffer.from(`${members.size > 0 ? ',' : ''}${JSON.stringify(key)}:${isList ? '[' : ''}`));
    for (const [at, { bytes }] of items.entries()) pieces.push(...(at > 0 ? [COMMA, bytes] : [bytes]));
    if (isList) pieces.push(Buffer.from(']'));
    members.set(key, items);
  }
  lastBodies.set(conversation, members);
  return Buffer.concat([...pieces, Buffer.from('}')]);
}
