import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { asObject, isObject, type Json, type JsonObject, type JsonPath, parseJson, valueAt } from '../../model/json';
import { Copy, copy, type Edit, type EditValue, quote, remove, rename, set } from '../../wire/edit';
import { defineRequestRule, MODEL_APIS } from '../define';
import { outermost, pathsMatching } from '../support/fields';

const json = z.json() as z.ZodType<Json>;

const adjustment = z.strictObject({
  at: z.string().describe('A path, such as `top_k` or `tools[*].function.description`.'),
  when: json.optional().describe('Only where the field has this value.'),
  set: json.optional().describe('The value to put in its place.'),
  fill: json.optional().describe('The value to give it where it is missing or null.'),
  min: z.number().optional().describe('The least number.'),
  max: z.number().optional().describe('The greatest number, or the greatest length of a text or a list.'),
  as: z
    .enum(['string', 'number', 'integer', 'boolean', 'array', 'object'])
    .optional()
    .describe('The type to write it in.'),
  rename: z.string().optional().describe('Its new name.'),
  remove: z.enum(['field', 'entry']).optional().describe('Removes the field, or the entry of a list that has it.'),
});

export type Adjustment = z.infer<typeof adjustment>;

const isEmpty = (value: unknown): boolean =>
  value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

function losesNothing(change: Adjustment): boolean {
  if (change.remove) return change.remove === 'field' && isEmpty(change.when);
  if (change.fill !== undefined) return isEmpty(change.fill);
  return change.rename !== undefined || (change.as !== undefined && change.as !== 'integer');
}

const HOLDS_WORDS = /^(content|system|output)$/;

/** A text as the one element of a list. Where the list holds messages or parts, a bare text is no element. */
function asElement(body: JsonObject, path: JsonPath): EditValue {
  const text = copy(path);
  if (path.length === 1 && path[0] === 'input') return { role: 'user', content: [{ type: 'input_text', text }] };
  if (!HOLDS_WORDS.test(String(path.at(-1)))) return text;
  if (path[0] !== 'input') return { type: 'text', text };
  return { type: valueAt(body, [...path.slice(0, -1), 'role']) === 'assistant' ? 'output_text' : 'input_text', text };
}

function listed(body: JsonObject, path: JsonPath, value: Json): EditValue {
  if (typeof value !== 'string') return [copy(path)];
  const element = asElement(body, path);
  // Somebody's words stay words, even if they read as a list.
  const parsed = element instanceof Copy ? parseJson(value) : undefined;
  return Array.isArray(parsed) ? parsed : [element];
}

/** The same value in another type. Undefined if it has that type, or cannot be said in it. */
function retyped(body: JsonObject, path: JsonPath, type: Adjustment['as']): EditValue | undefined {
  const value = valueAt(body, path) ?? null;
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  if (value === null) return undefined;
  if (type === 'array') return Array.isArray(value) ? undefined : listed(body, path, value);
  // A tool's result may be any JSON, and Gemini takes it only inside an object.
  if (type === 'object' && path.at(-1) === 'response' && !isObject(value)) return { output: copy(path) };
  if (type === 'object' && value === '') return {};
  if (type === 'object') return isObject(parsed) ? parsed : undefined;
  if (type === 'integer') return typeof (parsed ?? value) === 'number' ? Math.round(Number(value)) : undefined;
  if (type !== 'string') return typeof parsed === type ? parsed : undefined;
  const isPart = (part: Json): boolean =>
    Array.isArray(value) || Object.keys(asObject(part)).every((key) => key === 'type' || key === 'text');
  const texts = [value].flat().map((part) => (typeof part === 'string' ? part : isPart(part) && asObject(part).text));
  // Several stop strings, or several of any other setting, are not one.
  const joins = texts.length <= 1 || HOLDS_WORDS.test(String(path.at(-1)));
  if (typeof value === 'object' && joins && texts.every((text) => typeof text === 'string')) return texts.join('\n\n');
  // A list of parts that holds an image would become a wall of base64.
  return typeof value === 'string' || Array.isArray(value) ? undefined : quote(path);
}

function bounded(value: Json, { at, min = -Infinity, max = Infinity }: Adjustment): Json {
  // The start of a call's arguments would be no JSON.
  if (at.endsWith('.arguments') && typeof value === 'string' && value.length > max) return '{}';
  if (typeof value === 'number') return Math.min(Math.max(value, min), max);
  if (typeof value === 'string' && value.length > max) return value.slice(0, max).replace(/[\ud800-\udbff]$/, '');
  return Array.isArray(value) && value.length > max ? value.slice(0, max) : value;
}

function filling(body: JsonObject, { at, fill }: Adjustment): Edit[] {
  const [, holder = '', name = at] = /^(.*)\.([^.]+)$/.exec(at) ?? [];
  const holders = holder ? pathsMatching(body, holder) : [[]];
  return holders
    .filter((path) => isObject(valueAt(body, path)) && (valueAt(body, [...path, name]) ?? null) === null)
    .map((path) => set([...path, name], fill ?? null));
}

function editsOf(body: JsonObject, change: Adjustment): Edit[] {
  if (change.fill !== undefined) return filling(body, change);
  return pathsMatching(body, change.at).flatMap((path) => {
    const value = valueAt(body, path) ?? null;
    if (change.when !== undefined && !isDeepStrictEqual(value, change.when)) return [];
    if (change.remove) return remove(change.remove === 'entry' && path.length > 1 ? path.slice(0, -1) : path);
    if (change.rename) {
      const isFree = (valueAt(body, [...path.slice(0, -1), change.rename]) ?? null) === null;
      return isFree && typeof path.at(-1) === 'string' ? rename(path, change.rename) : [];
    }
    const changed = change.as ? retyped(body, path, change.as) : (change.set ?? bounded(value, change));
    return changed === undefined || isDeepStrictEqual(changed, value) ? [] : set(path, changed);
  });
}

export const adjustRequestFields = defineRequestRule({
  id: 'adjust-request-fields',
  title: 'Give fields the values that the server takes',
  description:
    'Each change names a path and does one thing there: it sets, fills in, bounds, retypes, renames or removes the value. ' +
    'It is safe while it only renames, retypes, or adds and removes what is empty.',
  group: 'Request fields',
  apis: MODEL_APIS,
  options: z.object({
    changes: z.array(adjustment).default([]).describe('The changes. Of two to one field, the later counts.'),
  }),
  safety: ({ changes }) => (changes.every(losesNothing) ? 'safe' : 'lossy'),
  request: ({ body }, { changes }) => outermost(changes.flatMap((change) => editsOf(body, change))),
  examples: {
    'A value that the server lacks, and two that are out of its range': {
      api: 'chat',
      options: {
        changes: [
          { at: 'service_tier', when: 'flex', set: 'auto' },
          { at: 'top_k', min: 1 },
          { at: 'stop', max: 2 },
        ],
      },
      request: { service_tier: 'flex', top_k: -1, stop: ['a', 'b', 'c'] },
      becomes: { service_tier: 'auto', top_k: 1, stop: ['a', 'b'] },
    },
    'Several stop strings are not one, and a name that is taken stays so': {
      api: 'chat',
      options: {
        changes: [
          { at: 'stop', as: 'string' },
          { at: 'seed', rename: 'random_seed' },
        ],
      },
      request: { stop: ['END', 'STOP'], seed: 7, random_seed: 8 },
    },
    'Another name, another type, and a field that must be there': {
      api: 'chat',
      options: {
        changes: [
          { at: 'seed', rename: 'random_seed' },
          { at: 'stop', as: 'array' },
          { at: 'messages[*].content', fill: '' },
        ],
      },
      request: { seed: 7, stop: 'END', messages: [{ role: 'assistant' }] },
      becomes: { random_seed: 7, stop: ['END'], messages: [{ role: 'assistant', content: '' }] },
    },
  },
});
