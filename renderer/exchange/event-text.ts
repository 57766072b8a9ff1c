import type { Block } from '../../src/model/block';
import { asObject, asString, isObject, type Json, parseJson } from '../../src/model/json';
import type { EventRow } from '../../src/service/captures';

export type ReplySide = 'response' | 'delivered';

/** The payload of a server-sent event, or the whole frame in any other framing. */
export function payloadOf(frame: string): string {
  const data = frame.split(/\r\n|\r|\n/).flatMap((line) => /^data: ?(.*)/s.exec(line)?.[1] ?? []);
  return data.length > 0 ? data.join('\n') : frame.trim();
}

/** An event that has no name on the wire, as on a WebSocket, may have one in its JSON. */
export const nameOf = ({ name, text }: Pick<EventRow, 'name' | 'text'>): string | undefined =>
  name ?? asString(asObject(parseJson(payloadOf(text))).type);

const LONGEST_PREVIEW = 240;
/** Fields that every event of a stream repeats, which would push what differs out of sight. */
const REPEATED =
  /^(id|p|type|object|model|provider|created|system_fingerprint|service_tier|sequence_number|obfuscation|modelVersion|responseId|.*(_id|_at|[iI]ndex))$/;

function* leaves(key: string, value: Json | undefined, depth = 0): Generator<string> {
  if (value == null || REPEATED.test(key) || depth > 8) return;
  if (Array.isArray(value)) for (const item of value) yield* leaves(key, item, depth + 1);
  else if (isObject(value)) for (const [name, item] of Object.entries(value)) yield* leaves(name, item, depth + 1);
  else yield `${key}: ${JSON.stringify(value)}`;
}

/** One line that tells an event from its neighbours: the values in it, each after its own field's name. */
export function previewOf(frame: string): string {
  const payload = payloadOf(frame);
  // Parsing would round an integer this long.
  const json = /":\s*-?\d{16}/.test(payload) ? undefined : parseJson(payload);
  let preview = '';
  let empty = '';
  for (const leaf of isObject(json) ? leaves('', json) : []) {
    if (leaf.endsWith(': ""')) empty ||= leaf;
    else preview += preview ? `, ${leaf}` : leaf;
    if (preview.length >= LONGEST_PREVIEW) break;
  }
  return (preview || empty || payload).slice(0, LONGEST_PREVIEW);
}

export const carries = (block: Block, frame: number): boolean =>
  block.frames.some(([first, last]) => first <= frame && frame <= last);
