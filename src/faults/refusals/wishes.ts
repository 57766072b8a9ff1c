// Reads what a server would take in the place of what it refused.
import { withPlainNumbers } from '../../apis/common/replies/failure';
import { type Json, parseJson } from '../../model/json';

export type JsonType = 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';

/** How a list of what would be right begins. */
const LEAD_IN =
  /\b(?:one of|(?:supported|valid|allowed|accepted|permitted|possible)[a-z ]{0,20}(?:values?|types|options|levels|\w+s(?= are))(?: (?:are|is))?|(?<!not (?:an? )?)(?:supported|valid|allowed) \w+(?=:)|(?:should|must|can only) be(?! satisfied)(?: set to| either)?|expected|only (?:supports?|accepts?|allows?))\b/;
const TO_LINE_END = new RegExp(`${LEAD_IN.source}.*`, 'gi');
const LISTS = new RegExp(`(?:${LEAD_IN.source}|\\bonly\\b):?(.{1,300})`, 'gi');
/** Where the list ends, and the refused value is repeated. */
const AFTER_LIST = /\b(but|got|received|found|instead|not|when|for|if|at line)\b.*|\. .*/i;
const NO_VALUE =
  /^(an?|the|or|and|of|is|are|one|either|valid|values?|supported|allowed|following|string|number|integer|boolean|array|object)$/i;

/** The words without their lists of what would be right, which name things that are not wrong. */
export const complaintOf = (words: string): string => words.replace(TO_LINE_END, '');

/** Each word of the complaint, and each word of those lists. */
export const wordsAtFault = (words: string): Set<string> => new Set(complaintOf(words).match(/[\w$-]+/g));
export const wordsWished = (words: string): Set<string> => new Set(words.match(TO_LINE_END)?.join(' ').split(/\W+/));

/** The values that the words list, of the type of `like` if there is one. */
export function valuesWished(words: string, like: Json | undefined): Json[] {
  const values = [...words.matchAll(LISTS)].flatMap(([, rest = '']): Json[] => {
    const list = rest.replace(AFTER_LIST, '');
    const quoted = [...list.matchAll(/["'`]([\w./ -]{1,60})["'`]/g)].map(([, word = '']) => word);
    const bare = (list.match(/-?[\w][\w./-]*/g) ?? []).map((word) => word.replace(/\.$/, ''));
    // Words without quotes are values only in a list, alone, or as numbers and truth values.
    const plain = bare.filter((word) => !NO_VALUE.test(word));
    const isList = plain.length === 1 || /\w(, | or |\|)\w/.test(list);
    const literals = plain.flatMap<Json>((word) => parseJson(word.toLowerCase()) ?? ([] as Json[]));
    if (typeof like !== 'string' && like !== undefined) return literals;
    if (quoted.length > 0) return quoted;
    if (like === undefined && literals.length > 0) return literals;
    return isList ? plain : [];
  });
  const fitting = values.filter((value) => value !== like && (like === undefined || typeof value === typeof like));
  const isNeutral = (value: Json): number => Number(value === 'auto' || value === 'default');
  return [...new Set(fitting)].sort((a, b) => isNeutral(b) - isNeutral(a));
}

const SETS_BOUND =
  /[<>≤≥]|\[ ?-?\d|\d(\.\.|~| ?- ?)\d|too (large|long|big|many|high|small|short|low|few)|exceed|(greater|less|more|fewer|longer|larger|smaller) than|at (most|least)|up to|between|range|above|below|max(imum)?\b|min(imum)?\b|limit|范围|超过|[大小]于/i;

/** The bound that `size` is past: of the numbers in the words, the nearest to it. A strict one comes first, moved by `step`. */
export function boundsWished(words: string, size: number, step: number): ({ min: number } | { max: number })[] {
  if (!SETS_BOUND.test(words)) return [];
  const said = words.replace(
    /^[45]\d\d$|(status|code|line|column)\W{1,3}\d+|\w(\[\d+\]|\.\d+\.)|\(\d{4}\)$/gim,
    (noise) => (/^\d\./.test(noise) ? noise : ' '),
  );
  const numbers = (
    withPlainNumbers(said)
      .replace(/\.\./g, ' ')
      .match(/(?<![\w.-])-?\d+(\.\d+)?(?![\w])/g) ?? []
  ).map(Number);
  const [nearest] = numbers.filter((number) => number !== size).sort((a, b) => Math.abs(a - size) - Math.abs(b - size));
  const isStrict =
    /((greater|less|fewer|smaller|larger) than|[<>]) ?-?\d/i.test(words) && /must|should|expected/i.test(words);
  if (nearest === undefined) {
    if (numbers.length === 0 || !isStrict) return [];
    return [/greater|larger|>/.test(words) ? { min: size + step } : { max: size - step }];
  }
  const bound = (by: number): { min: number } | { max: number } =>
    nearest < size ? { max: nearest - by } : { min: nearest + by };
  return isStrict ? [bound(step), bound(0)] : [bound(0), bound(step)];
}

const TYPE_NAMES: [JsonType, RegExp][] = [
  ['array', /^(array|list|sequence|\[\])/i],
  ['string', /^(str|text)/i],
  ['integer', /^(int|[iu]\d|uint|usize)/i],
  ['number', /^(num|float|f\d|double)/i],
  ['boolean', /^bool/i],
  ['object', /^(obj|dict|map|struct)/i],
];

/** Whether the words say that a list came where something else belongs. */
export const refusesList = (words: string): boolean =>
  /\b(from|got|received|found|unmarshal|type:) (an? )?\W?(array|list|sequence)\b(?! (with|of))|\barray\W? not in\b/i.test(
    words,
  );

/** The type that the words ask for. */
export function typeWished(words: string): JsonType | undefined {
  // Protocol Buffers never say what they want, only what they could not begin or fill.
  if (/cannot start list|protobuf\.Struct/.test(words)) return 'object';
  const asked =
    /(?:expected|(?:must|should) be|is not(?= of type| an? )|(?<=Go .{1,200})of type|requires?)(?: of type| type)?(?: one of)?(?: an?)?(?: valid| JSON)?:? ['"`]?([\w[\]]+)/gi;
  const names = [...words.matchAll(asked)].map(([, name = '']) => name);
  return names.flatMap((name) => TYPE_NAMES.find(([, spelled]) => spelled.test(name))?.[0] ?? [])[0];
}

/** The name that the words advise in a field's place. */
export const nameWished = (words: string): string | undefined =>
  /(?:\buse|did you mean|renamed to|replaced (?:by|with)|in favou?r of):? (?:the )?(?:["'`]([a-z]\w+)["'`]|([a-z]+[_A-Z]\w+)(?![\w.]\w))(?!\w* to )/i
    .exec(words)
    ?.slice(1)
    .find((name) => name && /[_A-Z]/.test(name));

/** A field that the words demand and the request lacks, such as `enable_thinking must be set to false`. */
export function fieldDemanded(words: string): string | undefined {
  const demands = [
    /\b([a-z]\w+)["'`]? (?:must|should|needs to) be set to/i,
    /missing (?:required )?(?:field|parameter|property|argument|key):? ["'`]?([a-z]\w+)["'`]?(?![\w.[])/i,
    /(?<![\w.\]])([a-z]\w+)["'`]?:? (?:field |parameter )?(?:is (?:a )?|are )?required/i,
  ];
  return demands.map((demand) => demand.exec(words)?.[1]).find(Boolean);
}
