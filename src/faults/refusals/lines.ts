import { asArray, asObject, isObject, type Json, type JsonObject, parseJson } from '../../model/json';

const MAX_DEPTH = 12;
const MOST_KEYS = 50;

/** LiteLLM ends with the names of its models, which may hold any word. */
const ROUTER_TRAILER = /(\. ?)?(Received Model Group=|No fallback model group found)[\s\S]*/;

/** A message that was printed inside another has its quotes and line ends escaped, once for each gateway. */
const unescaped = (text: string): string =>
  text.replace(/\\+(u[\da-f]{4}|[^\\])?/gi, (all, letter: string = '') => {
    if (letter.length > 1) return String.fromCharCode(Number.parseInt(letter.slice(1), 16));
    if (letter === 'n') return '\n';
    return /["']/.test(letter) ? letter : all;
  });

/** The JSON that a gateway quotes, whole or after words of its own. Python prints bytes as `b'…'`. */
function quotedIn(text: string): { before: string; json: Json } | undefined {
  const start = text.search(/(\[\s*)?\{\s*"/);
  if (start < 0) return undefined;
  const source = text.slice(start, text.lastIndexOf(text[start] === '[' ? ']' : '}') + 1);
  const json = parseJson(source) ?? parseJson(source.replace(/\\([\\'n])/g, (_, next) => (next === 'n' ? ' ' : next)));
  return json === undefined ? undefined : { before: text.slice(0, start), json };
}

function linesOfText(whole: string, depth: number): string[] {
  const text = whole.replace(ROUTER_TRAILER, '');
  const quoted = quotedIn(text);
  // Other JSON in a message is a piece of the request, and the words around it matter.
  const { error, message, detail } = asObject([quoted?.json].flat()[0]);
  if (!quoted || (quoted.before.trim() && !(error ?? message ?? detail))) return [unescaped(text)];
  return [quoted.before.trim(), ...linesOf(quoted.json, depth + 1), text.slice(text.lastIndexOf('}') + 1)];
}

/** One complaint of Pydantic or Zod, without the input that it echoes. */
function violationLines({ loc, path, keys, msg, message, type, code }: JsonObject): string[] | undefined {
  const place = typeof loc === 'string' ? loc.split(' -> ') : (loc ?? path);
  const words = msg ?? message;
  if (!Array.isArray(place) || typeof words !== 'string') return undefined;
  const extra = asArray(keys)
    .slice(0, MOST_KEYS)
    .map((key) => `${[...place, key].join('.')}: Extra inputs are not permitted [type=extra]`);
  return extra.length ? extra : [`${place.join('.') || 'body'}: ${words} [type=${type ?? code}]`];
}

/** Everything that an error says, a line each, through any number of gateways. */
export function linesOf(value: Json | undefined, depth = 0): string[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === 'string') return linesOfText(value, depth);
  if (Array.isArray(value)) return value.flatMap((entry) => linesOf(entry, depth + 1));
  if (!isObject(value)) return [];
  const { param, ...rest } = value;
  return (
    violationLines(value) ?? [
      ...Object.values(rest).flatMap((member) => linesOf(member, depth + 1)),
      ...(typeof param === 'string' && param ? [`param: ${param}`] : []),
    ]
  );
}
