import { asArray, asObject, isObject, type Json, type JsonObject, valueAt } from '../../model/json';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { mapAll, resolveRef } from './support/schemas';

/** The types, and what programming languages call them. */
const TYPES = Object.entries({
  string: /^(str(ing)?|text)$/i,
  integer: /^(u?int(eger|\d*)|long)$/i,
  number: /^(number|float\d*|double|decimal)$/i,
  boolean: /^bool(ean)?$/i,
  array: /^(array|list|tuple)$/i,
  object: /^(object|dict|map)$/i,
  null: /^(null|none)$/i,
});

/** Gemini writes the right names in capitals. A type that nobody knows allows anything. */
function corrected(type: Json): Json | undefined {
  if (Array.isArray(type)) return type.every(corrected) ? [...new Set(type.map(corrected) as Json[])] : undefined;
  const name = TYPES.find(([, spelled]) => spelled.test(String(type)))?.[0];
  return name?.toUpperCase() === type ? type : name;
}

/** Whether a keyword has a value that no schema can have there. */
function isVoid(keyword: string, value: Json | undefined, root: JsonObject): boolean {
  if (/^(required|enum|examples|(any|one|all)Of)$/.test(keyword))
    return !Array.isArray(value) || (value.length === 0 && keyword !== 'required');
  if (keyword === '$ref') return String(value).startsWith('#/') && !resolveRef(root, String(value));
  if (keyword === 'properties') return !isObject(value);
  return /^exclusiveM/.test(keyword)
    ? typeof value === 'boolean'
    : value === null && !/^(default|const)$/.test(keyword);
}

function correct(schema: JsonObject, root: JsonObject): JsonObject {
  const result = Object.fromEntries(Object.entries(schema).filter(([key, value]) => !isVoid(key, value, root)));
  if (result.type !== undefined) result.type = corrected(result.type);
  // A property may be given as its type alone, or say itself that it is required.
  const properties = Object.entries(asObject(result.properties));
  if (result.properties)
    result.properties = Object.fromEntries(
      properties.map(([name, each]) => [name, typeof each === 'string' ? { type: each } : (each ?? {})]),
    );
  const demanded = properties.flatMap(([name, each]) => (asObject(each).required === true ? [name] : []));
  if (result.required || demanded.length > 0)
    result.required = [...new Set([...asArray(result.required), ...demanded])];
  // Older drafts wrote these in another way.
  if (schema.exclusiveMinimum === true) Object.assign(result, { exclusiveMinimum: schema.minimum, minimum: undefined });
  if (schema.exclusiveMaximum === true) Object.assign(result, { exclusiveMaximum: schema.maximum, maximum: undefined });
  if (Array.isArray(schema.items)) Object.assign(result, { prefixItems: schema.items, items: {} });
  // The values of a list's elements, written on the list.
  if (result.type === 'array' && result.enum && !asArray(result.enum).some(Array.isArray))
    Object.assign(result, { items: { ...asObject(result.items), enum: result.enum }, enum: undefined });
  return result;
}

const NUMBER = { type: 'number' };

export const correctToolSchemas = defineToolConstraint({
  id: 'correct-tool-schemas',
  title: 'Correct mistakes in tool schemas',
  description:
    'Writes as JSON Schema 2020-12 what a schema meant: a type such as `int`, `required: true` on a property, the tuples and ' +
    'bounds of older drafts. A keyword that can mean nothing goes, such as a null, an empty `enum` or a `$ref` to nowhere.',
  fit: (schema, tool) => (tool.schema ? { schema: mapAll(schema, (each) => correct(each, schema)) } : {}),
  what({ schema, place, path }) {
    const isAdded = valueAt(schema, path) === undefined;
    return `is not valid JSON Schema 2020-12 ${isAdded ? 'without' : 'at'} \`${place}\``;
  },
  examples: {
    'A schema that was written by hand': {
      prompt: declaring(objectOf({ days: { type: 'int', required: true, enum: [] }, to: 'str' })),
      becomes: declaring(objectOf({ days: { type: 'integer' }, to: { type: 'string' } }, { required: ['days'] })),
    },
    'An older draft, and a reference to nowhere': {
      apis: ['anthropic'],
      prompt: declaring(objectOf({ at: { items: [NUMBER] }, by: { $ref: '#/a', minimum: 0, exclusiveMinimum: true } })),
      becomes: declaring(objectOf({ at: { items: {}, prefixItems: [NUMBER] }, by: { exclusiveMinimum: 0 } })),
    },
    'A valid schema': { prompt: declaring(objectOf({ to: { type: 'string', default: null } }, { required: [] })) },
  },
});
