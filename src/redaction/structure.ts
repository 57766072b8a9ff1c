// The user's patterns take out what was said, and never what holds it together. `\d+` must leave a URL that parses, a
// body that is JSON, and a stream that its API's reader can follow.
import type { Literal } from './literals';
import type { Range, Span } from './spans';

export const isOwnPattern = ({ kind }: { kind: string }): boolean => kind === 'pattern';
export const withoutOwnPatterns = (spans: Span[]): Span[] => spans.filter((span) => !isOwnPattern(span));

const STRUCTURAL_HEADER =
  /^(?:content-(?:length|type|encoding)|transfer-encoding|connection|keep-alive|upgrade|date|retry-after(?:-ms)?|accept(?:-encoding)?|anthropic-version|sec-websocket-\w+)$/i;

export const isStructuralHeader = (name: string): boolean => STRUCTURAL_HEADER.test(name);

const STRUCTURAL_MEMBER =
  /^(?:type|role|object|status|(?:finish|stop|done)_?reason|(?:media|mime)_?type|created_at|createTime|\$schema|\$ref)$/i;
const TOOL_DATA = /^(?:input|args|arguments|functionResponse|json)$/;

/** Whether it lies in a tool's arguments or result, where even names and numbers are the user's. */
function isToolData({ scope }: Literal): boolean {
  // Responses has its whole history in a list named `input` at the top.
  for (let at = scope; at?.parent?.parent; at = at.parent) if (TOOL_DATA.test(at.key)) return true;
  return false;
}

/** A name, a number or a fixed word of the API's own. */
export const isStructuralLiteral = (literal: Literal): boolean =>
  (literal.kind !== 'string' || STRUCTURAL_MEMBER.test(literal.key)) && !isToolData(literal);

const NAMING_MEMBER = /^(?:model(?:Id|Version)?|name|tool_name|allowedFunctionNames|required)$/;

/** The name of a member, a model or a tool. */
export const isName = (literal: Literal): boolean =>
  literal.kind === 'name' || (NAMING_MEMBER.test(literal.key) && !isToolData(literal));

const URL_IN_TEXT = /\b(?:https?|wss?):\/\/[^\s"'<>\\]+/gi;
const API_WORD =
  'v\\d\\w*|api|chat|completions|responses|messages|models?|embeddings|generate|count_tokens|converse(?:-stream)?|invoke[a-z-]*';
const URL_STRUCTURE = new RegExp(
  String.raw`^\w+://|(?<=^\w+://[^/]*):\d+(?=[/?#]|$)|/(?:${API_WORD})(?=[/?#]|$)|:[a-zA-Z]*[gG]enerateContent|(?<=[?&])alt=sse|[/?&=#@]`,
  'g',
);
/** Half of one of these would not parse. */
const URL_UNIT = /%[\da-f]{2}|\[[\da-f:.]+\]/gi;

const rangesOf = (pattern: RegExp, url: RegExpExecArray): Range[] =>
  Array.from(url[0].matchAll(pattern), ({ 0: part, index }) => ({
    start: url.index + index,
    end: url.index + index + part.length,
  }));

/** The parts of a span that lie between the URL's own syntax, each grown to whole units. */
function partsInUrl(span: Span, structure: Range[], units: Range[]): Span[] {
  const unitAround = (offset: number): Range | undefined =>
    units.find(({ start, end }) => start < offset && offset < end);
  const end = unitAround(span.end)?.end ?? span.end;
  let start = unitAround(span.start)?.start ?? span.start;
  const parts: Span[] = [];
  for (const range of structure) {
    if (range.end <= start || range.start >= end) continue;
    if (range.start > start) parts.push({ ...span, start, end: range.start });
    start = range.end;
  }
  return start < end ? [...parts, { ...span, start, end }] : parts;
}

const LONGEST_URL = 8192;

/** `spans` are in order. A pattern may take a whole URL out of prose, but not a text that is nothing but a URL. */
export function keepingUrls(text: string, spans: Span[]): Span[] {
  if (!text.includes('://') || !spans.some(isOwnPattern)) return spans;
  const urls = [...text.matchAll(URL_IN_TEXT)].filter(([url]) => url.length <= LONGEST_URL);
  let at = 0;
  let ranges: [structure: Range[], units: Range[]] | undefined;
  return spans.flatMap((span) => {
    for (let url = urls[at]; url && url.index + url[0].length <= span.start; url = urls[++at]) ranges = undefined;
    const url = urls[at];
    if (!url || !isOwnPattern(span) || span.end <= url.index) return span;
    const takesAll = span.start <= url.index && span.end >= url.index + url[0].length;
    if (takesAll && url[0] !== text) return span;
    ranges ??= [rangesOf(URL_STRUCTURE, url), rangesOf(URL_UNIT, url)];
    return partsInUrl(span, ...ranges);
  });
}
