import type { Content, Other } from '../../model/block';
import { asNumber, asString, isObject, type Json, type JsonObject } from '../../model/json';

export type ContentOf<Kind extends Content['kind']> = Extract<Content, { kind: Kind }>;

/** A string that says something. Servers send `""` and null for absent alike. */
export const filled = (value: unknown): string | undefined => asString(value) || undefined;

/** A count or an index. Some gateways quote their numbers. */
export function numeric(value: unknown): number | undefined {
  return typeof value === 'string' && /^\d{1,15}$/.test(value) ? Number(value) : asNumber(value);
}

/** A count that is worth keeping only above zero. */
export const positive = (value: unknown): number | undefined => numeric(value) || undefined;

const STANDARD_TIERS = ['standard', 'default', 'auto', 'on_demand', 'global', 'not_available'];

/** The first of these classes of service that is not the standard one. */
export const tierIn = (...names: unknown[]): string | undefined =>
  names.map(filled).find((name) => name && !STANDARD_TIERS.includes(name));

/** A copy without its undefined members, so that spreading it erases nothing. */
export function defined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== undefined)) as T;
}

/**
 * `{...value, ...more}`, for what a history has thousands of. Up to Node 20, each object that begins with a spread and
 * gains a member has a hidden class of its own, which costs memory and makes every later read of it slow.
 */
export const extended = <T extends object, More extends object>(value: T, more: More): T & More =>
  Object.assign({}, value, more);

/** The sum of the counts that are present, if any is. */
export function sum(...counts: unknown[]): number | undefined {
  let total: number | undefined;
  for (const count of counts.map(numeric)) if (count !== undefined) total = (total ?? 0) + count;
  return total;
}

/** A string as it is, and any other value as JSON. */
export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export const text = (words: string, source: string): ContentOf<'text'> => ({
  kind: 'text',
  text: words,
  sources: [source],
});

export const reasoning = (words: string, source: string): ContentOf<'reasoning'> => ({
  kind: 'reasoning',
  form: 'text',
  text: words,
  sources: [source],
});

export const encrypted = (data: unknown, source: string): ContentOf<'reasoning'> => ({
  ...reasoning('', source),
  form: 'encrypted',
  encrypted: asString(data) ?? '',
});

export function other(type: string, wire: Json | undefined, media?: Other['media']): ContentOf<'other'> {
  return defined({ kind: 'other', type, sources: [type], wire, media: media && defined(media) });
}

/** Inline data for a `data:` URL, and the address for any other. */
export function mediaAt(address: unknown): Other['media'] {
  const url = filled(address);
  if (!url) return undefined;
  const inline = /^data:([^;,]*)[^,]{0,200};base64,/.exec(url.slice(0, 400));
  return inline ? { type: inline[1], data: url.slice(inline[0].length) } : { url };
}

/** The parts of what a tool answered, where one of them is not text, or is blank. */
export function resultParts(output: Json | undefined, read: (part: JsonObject) => Content): Content[] | undefined {
  if (!Array.isArray(output)) return undefined;
  const parts = output.map((part) => (isObject(part) ? read(part) : text(asText(part), 'content')));
  return parts.some((part) => part.kind !== 'text' || !/\S/.test(part.text)) ? parts : undefined;
}

export const MEDIA_TYPES = /image|screenshot|document|file|audio|video/;

function partText(part: Json): string {
  if (!isObject(part)) return asText(part);
  const type = asString(part.type) ?? Object.keys(part)[0] ?? '';
  return asString(part.text) ?? (MEDIA_TYPES.test(type) ? `[${type}]` : asText(part.json ?? part));
}

/** What a tool answered, with a marker in the place of each image or file. */
export function resultText(output: Json | undefined): string {
  return Array.isArray(output) ? output.map(partText).join('\n') : asText(output);
}

/** Gemini and Bedrock tag a union by its one member's name. */
export function memberName(union: JsonObject, ...ignored: string[]): string | undefined {
  return Object.keys(union).find((key) => union[key] !== null && !ignored.includes(key));
}
