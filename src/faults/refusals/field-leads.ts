import { formatPath, isObject, type Json, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import type { Repair } from '../define';
import { patternOf } from '../support/fields';
import { type Adjustment, adjustRequestFields } from './adjust-request-fields';
import { dropRequestFields } from './drop-request-fields';
import { isEssential, isFixed } from './essential';
import { fieldsOf, isFreeText, type Mention, nameOf } from './mentions';
import { boundsWished, type JsonType, nameWished, typeWished, valuesWished } from './wishes';

/** A change that a server's words suggest. */
export interface Hunch {
  path?: JsonPath;
  /** What is wrong, as a clause. */
  fault: string;
  repair: Repair;
}

const MOST_VALUES = 2;
const FRACTIONAL = /temperature|(top|min)_?p|penalty/i;
const EMPTY: Record<JsonType, Json> = { string: '', number: 0, integer: 0, boolean: false, array: [], object: {} };
/** What a client means when it leaves one of these out. */
const USUAL: Record<string, Json> = {
  max_tokens: 4096,
  content: '',
  description: '',
  instructions: '',
  text: '',
  strict: false,
  store: false,
  summary: [],
  annotations: [],
  logprobs: [],
  required: [],
  status: 'completed',
  detail: 'auto',
};

const adjusting = (path: JsonPath, fault: string, change: Partial<Adjustment>): Hunch => ({
  path,
  fault: `${formatPath(path)} ${fault}`,
  repair: [adjustRequestFields.rule, { changes: [{ at: patternOf(path), ...change } as JsonObject] }],
});

/** A field that must be there. */
export function fillingHunches({ path, lacking = '', words }: Mention): Hunch[] {
  const place = [...path, lacking];
  const type = typeWished(words);
  const values = [...valuesWished(words, undefined), USUAL[lacking], type && EMPTY[type]];
  return (isFixed(place) ? [] : values)
    .filter((fill) => fill !== undefined)
    .slice(0, MOST_VALUES)
    .map((fill) => ({ ...adjusting(place, 'is missing, and this server needs it', { fill } as Adjustment), path }));
}

/** Text that is written as a list of parts, which the plainest servers take only as a string. */
export const textListHunches = (body: JsonObject): Hunch[] =>
  fieldsOf(body)
    .filter(({ path, value }) => Array.isArray(value) && /^(content|system)$/.test(String(path.at(-1))))
    .map(({ path }) => adjusting(path, 'is a list of parts, which this server does not take', { as: 'string' }));

/** Whether a wished value can stand for the refused one without making the node something else. */
function canStandFor(body: JsonObject, path: JsonPath, wished: Json): boolean {
  const value = valueAt(body, path);
  if (nameOf(path) === 'role') {
    const isModel = (role: unknown): boolean => /^(assistant|model|ai|bot)$/i.test(String(role));
    const answersCall = valueAt(body, [...path.slice(0, -1), 'tool_call_id']) !== undefined;
    return isModel(value) ? isModel(wished) : wished === 'user' && !answersCall;
  }
  // The type of a part, an item or a tool says what its other fields are.
  if (nameOf(path) === 'type' && (typeof path.at(-2) === 'number' || path.at(-2) === 'source'))
    return String(wished).endsWith(`_${value}`) || String(value).endsWith(`_${wished}`);
  return typeof value !== 'string' || !isFreeText(path);
}

function sizeOf(value: Json): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' || Array.isArray(value) ? value.length : undefined;
}

/** From the smallest change to the largest: another name, type or value, and then none at all. */
export function fieldHunches(body: JsonObject, { path, words: said }: Mention): Hunch[] {
  const value = valueAt(body, path) ?? null;
  const size = sizeOf(value);
  // A least value that this one has already is no wish: the server speaks of a number that it worked out itself.
  const words = said.replace(/at least (\d+(?:\.\d+)?)/gi, (wish, least) =>
    Number(size) >= Number(least) ? '' : wish,
  );
  if (isFixed(path)) return [];
  const hunches: Hunch[] = [];
  const add = (fault: string, change: Partial<Adjustment>): number => hunches.push(adjusting(path, fault, change));
  const isNeeded = isEssential(body, path);

  // Only this call loses its arguments, since others of its length may be sound.
  if (nameOf(path) === 'arguments' && size && /too (long|large)/i.test(words))
    add('is too long for this server', { at: formatPath(path), max: size - 1 });

  const rename = nameWished(words);
  if (rename && rename !== path.at(-1) && !isNeeded) add(`is called ${rename} on this server`, { rename });
  if (value === null) {
    hunches.push(...(isNeeded ? fillingHunches({ path: path.slice(0, -1), lacking: nameOf(path), words }) : []));
    add('is null, which this server does not take', { when: null, remove: 'field' });
  }
  const as = typeWished(words);
  if (as) add(`must be of type ${as} on this server`, { as });

  const isCountable =
    typeof value === 'number' || /long|length|many|items|characters|at most|up to|maximum/i.test(words);
  const canShrink = !isNeeded || typeof value === 'number' || (Array.isArray(value) && nameOf(path) === 'tools');
  const step = Number.isInteger(size) && !FRACTIONAL.test(nameOf(path)) ? 1 : 0.01;
  const bounds = size !== undefined && isCountable && canShrink ? boundsWished(words, size, step) : [];
  for (const bound of bounds) add("is outside this server's range", bound);

  const listed = bounds.length > 0 || typeof value === 'object' ? [] : valuesWished(words, value);
  // Google lists its roles in capitals, and takes them in any case.
  const wished = nameOf(path) === 'role' ? listed.map((role) => String(role).toLowerCase()) : listed;
  for (const set of wished.filter((each) => canStandFor(body, path, each)).slice(0, MOST_VALUES))
    add(`is ${JSON.stringify(value)}, where this server takes ${JSON.stringify(set)}`, { when: value, set });
  const unwanted = `is ${JSON.stringify(value)}, which this server does not take`;
  if (typeof value === 'string' && typeof path.at(-1) === 'number') add(unwanted, { when: value, remove: 'field' });
  // In a list of settings, a value that the server lacks is what its entry is about.
  const isInSettings = !isEssential(body, path.slice(0, -2)) && !isEssential(body, path.slice(0, 1));
  if (typeof value === 'string' && typeof path.at(-2) === 'number' && isInSettings)
    add(unwanted, { when: value, remove: 'entry' });

  // Without its type or its name an option means nothing, so the option goes.
  const holders = [path, path.slice(0, -1), path.slice(0, 1)].filter((place) => place.length > 0);
  const isOption = (place: JsonPath): boolean =>
    !isEssential(body, place) && (place === path || isObject(valueAt(body, place)));
  for (const place of holders.filter(isOption)) {
    const fault = `${formatPath(place)} is not something that this server takes as it is`;
    hunches.push({ path: place, fault, repair: [dropRequestFields.rule, { fields: [patternOf(place)] }] });
  }
  return hunches;
}
