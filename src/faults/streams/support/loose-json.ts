import { parseJson } from '../../../model/json';
import { oneOf } from '../../../model/patterns';

const TOKEN = new RegExp(
  oneOf(
    /(?<mark><\|"\|>|<escape>)(?<marked>.*?)\k<mark>/,
    /"(?<double>[^"\\]*(?:\\.[^"\\]*)*)"/,
    /'(?<single>[^'\\]*(?:\\.[^'\\]*)*)'/,
    /(?<key>[\w$-]+)(?=\s*[:=])/,
    /(?<lastComma>,)(?=\s*[}\])])/,
    /[\w$-]+|\s+|[^"'<]/,
  ),
  'gsy',
);

const PYTHON = new Map(Object.entries({ True: 'true', False: 'false', None: 'null', '=': ':', '(': '{', ')': '}' }));

/** What JSON does not allow in a string: a quote, a control character, or a backslash that begins no escape. */
const UNESCAPED = /(\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))|\\(')|["\\\p{Cc}]/gu;

const escaped = (text: string): string =>
  text.replace(UNESCAPED, (found, valid, apostrophe) => valid ?? apostrophe ?? JSON.stringify(found).slice(1, -1));

function asJson({ 0: token, groups = {} }: RegExpExecArray): string {
  const { marked, double, single, key, lastComma } = groups;
  const inQuotes = double ?? single ?? key;
  if (inQuotes !== undefined) return `"${escaped(inQuotes)}"`;
  if (marked !== undefined) return JSON.stringify(marked);
  return lastComma ? '' : (PYTHON.get(token) ?? token);
}

/**
 * The object or list at the start of a text, as JSON, and the text after it. Models write these as JavaScript, as
 * Python's literals or keyword arguments, or with Gemma's marks round strings. One that does not close is never read.
 */
export function readLoosely(text: string): { json: string; rest: string } | undefined {
  let json = '';
  let depth = 0;
  for (const found of text.matchAll(TOKEN)) {
    const token = asJson(found);
    json += token;
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    if (depth > 0) continue;
    const isValue = /^[{[]/.test(json) && parseJson(json) !== undefined;
    return isValue ? { json, rest: text.slice(found.index + found[0].length) } : undefined;
  }
  return undefined;
}
