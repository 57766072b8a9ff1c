// Finds the places in a request that a server's words point at, however they spell them.
import { isObject, type Json, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { patternOf } from '../support/fields';
import { holdsUsersData, isEssential, isInUsersData } from './essential';
import { parsePath, resolvePath, withPlainPaths } from './paths';
import type { Violation } from './violations';
import { complaintOf } from './wishes';

export interface Mention {
  /** A place that the request has. */
  path: JsonPath;
  /** A field below it that the words name, and the request lacks. */
  lacking?: string;
  /** What is said of it. */
  words: string;
  /** Only its name or its value was said, which other places may have too. */
  isLoose?: true;
  /** The request has it elsewhere than the words say. */
  isMoved?: true;
  /** The words give its own name, as a name. */
  isNamed?: boolean;
}

interface Field {
  path: JsonPath;
  value: Json;
}

/** An error that names more than this is quoting the request. */
const MOST_NAMES = 8;
const MOST_VIOLATIONS = 200;
const LONGEST_WORDS = 4000;

const PATH = /(?<![\w$]-?)[A-Za-z_$][\w$-]*(?:[./][\w$*-]+|\.?\[['"]?[\w$*-]*['"]?\])+/g;
/** These are words of any sentence, so they name a field only where they are marked as a name. */
const EVERYDAY =
  /^(user|store|stop|n|text|include|format|options|name|id|status|index|summary|description|cache|context|template|raw|provider|background|detail|mode|value|message|code|error|enabled|prefix|reason)$/;
/** The values of these fields are what somebody wrote, not a choice from a list. */
const FREE_TEXT =
  /^(text|(reasoning_)?content|input|output|name|description|instructions|system|prompt|model|arguments|thinking|(media|mime)_?[tT]ype)$/;

export const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** Every field outside the user's own data, once for each pattern and choice, the shallowest first. */
export function fieldsOf(body: JsonObject): Field[] {
  const fields = new Map<string, Field>();
  const visit = (value: Json | undefined, path: JsonPath): void => {
    if (value === undefined) return;
    const kind = value === null || value === '' || isChoice({ path, value }) ? value : typeof value;
    const identity = `${patternOf(path)} ${kind}`;
    if (path.length > 0 && !fields.has(identity)) fields.set(identity, { path, value });
    if (holdsUsersData(path)) return;
    if (Array.isArray(value)) for (const [at, element] of value.entries()) visit(element, [...path, at]);
    else if (isObject(value)) for (const [name, member] of Object.entries(value)) visit(member, [...path, name]);
  };
  visit(body, []);
  return [...fields.values()].sort((a, b) => a.path.length - b.path.length);
}

/** Whether a string in this place is somebody's words or an id, and so no choice from a list. */
export const isFreeText = (path: JsonPath): boolean =>
  FREE_TEXT.test(nameOf(path)) || /(_|^)id$|Id$/.test(nameOf(path));

const isChoice = ({ path, value }: Field): boolean =>
  typeof value === 'string' && /^[a-z\d][\w./-]{1,59}$/i.test(value) && !isFreeText(path);

/** The last step that is a name. */
export const nameOf = (path: JsonPath): string => String(path.findLast((step) => typeof step === 'string'));

const namesOf = (path: JsonPath): string => path.filter((step) => typeof step === 'string').join();

/** A path as a server gives it may lack its indexes or its start, or go on to a field that is not there. */
function locate(body: JsonObject, fields: Field[], named: JsonPath, words: string): Mention[] {
  const last = squeezed(nameOf(named));
  const path = resolvePath(body, named);
  if (squeezed(nameOf(path)) === last && path.length > 0) return [{ path, words, isNamed: true }];
  const saysMissing = /required|missing|must (have|contain|include)/i.test(words);
  const holder = valueAt(body, path);
  if (saysMissing && isObject(holder) && (path.length > 0 || named.length <= 2))
    return [{ path, lacking: nameOf(named), words }];
  // Without its indexes, a path stands for every element of its lists.
  const unnumbered = fields.find((field) => isObject(field.value) && namesOf(field.path) === named.slice(0, -1).join());
  if (saysMissing && unnumbered) return [{ path: unnumbered.path, lacking: nameOf(named), words, isLoose: true }];
  // A gateway may have moved the field before the server saw it.
  const moved = fields
    .filter((field) => squeezed(String(field.path.at(-1))) === last && (path.length === 0 || field.path[0] === path[0]))
    .filter((field) => !EVERYDAY.test(last) || (path.length > 0 && !isEssential(body, field.path)));
  if (moved.length > 0 && !isInUsersData(named))
    return moved.map((field) => ({ path: field.path, words, isNamed: true, isMoved: true }));
  return path.length > 0 ? [{ path, words }] : [];
}

/** Each word, and each run of two or three, as `squeezed` spells it. */
function phrasesIn(words: string): Set<string> {
  const all = words.match(/[\w$-]+/g) ?? [];
  return new Set(all.flatMap((_, at) => [1, 2, 3].map((count) => squeezed(all.slice(at, at + count).join('')))));
}

function isMarked(name: string, words: string): boolean {
  const kind = '(?:param(?:eter)?|field|argument|option|property|key)';
  return new RegExp(
    `["'\`[]${name}["'\`\\]]|(?:${kind}(?:s|\\(s\\))?(?: supplied)?:?|(?:supported|this model):) (?:\\w+, )*${name}\\b|\\b${name} ${kind}|(^|[:;] )${name}(:| must| should| is)|invalid ${name}:`,
    'im',
  ).test(words);
}

/** Paths come first, the deepest at the front, and then values and names. */
export function mentionsIn(ownWords: string, body: JsonObject, violations: Violation[] = []): Mention[] {
  const fields = fieldsOf(body);
  const deepestFirst = (a: Mention, b: Mention): number => b.path.length - a.path.length;
  if (violations.length > 0)
    return violations
      .slice(0, MOST_VIOLATIONS)
      .flatMap(({ path, message }) => locate(body, fields, path, message))
      .sort(deepestFirst);

  // Google and Groq give a field apart from its holder.
  const words = withPlainPaths(ownWords.slice(0, LONGEST_WORDS))
    .replace(/"([\w$]+)" at '([^']+)'/g, '$2.$1')
    .replace(/'([^'\s]+\d)' ?: property '(\w+)'/g, '$1.$2');
  const written = [...(words.match(PATH) ?? []), ...(/^param: (\w+)$/m.exec(words)?.slice(1) ?? [])];
  const byPath = written
    .map((text) => parsePath(text.replaceAll('/', '.').replace(/['"*]/g, '')))
    .filter((named) => named.length === 1 || resolvePath(body, named).length > 0 || /_|[A-Z]/.test(named.join()))
    .flatMap((named) => locate(body, fields, named, words));

  const prose = words.replace(PATH, ' ');
  const phrases = phrasesIn(prose);
  const byName = fields.filter(({ path }) => {
    const name = path.at(-1);
    if (typeof name !== 'string' || !phrases.has(squeezed(name))) return false;
    return !(EVERYDAY.test(name) || isEssential(body, path)) || /_|[A-Z]/.test(name) || isMarked(name, words);
  });
  const complaint = new Set(
    complaintOf(words)
      .split(/[^\w./-]+/)
      .map((word) => word.replace(/\.$/, '')),
  );
  const byValue = fields.filter((field) => {
    const value = String(field.value);
    // A server that finds something too large tends to repeat its size.
    const size = Array.isArray(field.value) ? field.value.length : field.value;
    const isCounted = field.path.length === 1 && /^(tools|max_\w+)$/.test(nameOf(field.path));
    if (isCounted && typeof size === 'number') return size > 20 && complaint.has(String(size));
    return isChoice(field) && complaint.has(value) && (/[_./\d-]/.test(value) || isMarked(value, words));
  });
  const inCode = new Set(prose.match(/\b[a-z]+[_A-Z]\w+/g)?.map(squeezed));
  const isNamed = ({ path }: Field): boolean => inCode.has(squeezed(nameOf(path))) || isMarked(nameOf(path), words);
  const loose = [
    ...byValue.map(({ path }): Mention => ({ path, words, isLoose: true })),
    ...byName.map((field): Mention => ({ path: field.path, words, isLoose: true, isNamed: isNamed(field) })),
  ];
  const isQuoting = new Set(loose.map(({ path }) => nameOf(path))).size > MOST_NAMES;
  return [...byPath.sort(deepestFirst), ...(isQuoting ? [] : loose)];
}
