import { type JsonPath, parseJson } from '../../src/model/json';
import { LIMITS } from '../../src/model/limits';

const INDENT = '  ';

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/**
 * Indents JSON and changes nothing else: big integers, escapes, key order and repeated keys stay as they were sent.
 * Text that is not JSON comes back as it is.
 */
export function prettyJson(text: string): string {
  if (parseJson(text) === undefined) return text;
  const tokens = /[{[]\s*[}\]]|[{}[\],:"]|[^\s{}[\],:"]+/g;
  let pretty = '';
  let depth = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(text, match.index);
      pretty += text.slice(match.index, tokens.lastIndex);
    } else if (token === '{' || token === '[') pretty += `${token}\n${INDENT.repeat(++depth)}`;
    else if (token === '}' || token === ']') pretty += `\n${INDENT.repeat(--depth)}${token}`;
    else if (token === ',') pretty += `,\n${INDENT.repeat(depth)}`;
    else pretty += token === ':' ? ': ' : token.replace(/\s/g, '');
    if (depth > LIMITS.jsonDepth) return text;
  }
  return pretty;
}

/** Lines counted from 1, both ends included. */
export type LineRange = [first: number, last: number];

/** Where `path` is in the output of `prettyJson`. A path that is not there gives its nearest ancestor. */
export function linesOfPath(pretty: string, path: JsonPath): LineRange | null {
  const lines = pretty.split('\n');
  let found: LineRange | null = null;
  for (const [depth, step] of path.entries()) {
    const [open, close]: LineRange = found ?? [1, lines.length];
    const member = new RegExp(`^ {${INDENT.length * (depth + 1)}}[^ }\\]]`);
    const starts: number[] = [];
    for (let line = open + 1; line < close; line++) if (member.test(lines[line - 1] ?? '')) starts.push(line);
    const named = (line: number): boolean => !!lines[line - 1]?.trimStart().startsWith(`${JSON.stringify(step)}:`);
    const at = typeof step === 'number' ? step : starts.findLastIndex(named);
    const first = starts[at];
    if (first === undefined) break;
    found = [first, (starts[at + 1] ?? close) - 1];
  }
  return found;
}
