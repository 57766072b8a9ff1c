import { mapChildren } from '../../../apis/common/requests/schemas';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { MOST_INLINED, merged, resolveRef, schemasIn, withNote } from './schemas';

/** The fields of Gemini's `Schema` message. It refuses every other keyword. */
const FIELDS = new Set(
  `type format title description nullable enum default example anyOf items minItems maxItems properties required
   minProperties maxProperties propertyOrdering minLength maxLength pattern minimum maximum`.split(/\s+/),
);
/** Constraints that the model can still follow if it reads them. */
const WORTH_A_NOTE = ['const', 'enum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'uniqueItems'];

/** Protocol buffers take `any_of` for `anyOf`. */
const isField = (key: string): boolean => FIELDS.has(key.replace(/_(\w)/g, (_all, letter) => letter.toUpperCase()));

function fits(key: string, value: Json | undefined): boolean {
  if (key === 'type') return !Array.isArray(value);
  if (key === 'items') return isObject(value);
  if (key === 'enum') return asArray(value).every((entry) => typeof entry === 'string');
  return isField(key);
}

/** The keywords anywhere in a schema that Gemini refuses in `parameters`. */
export const refusedKeywords = (schema: JsonObject): Set<string> =>
  new Set(schemasIn(schema).flatMap((each) => Object.keys(each).filter((key) => !fits(key, each[key]))));

/** The first few of them, for a sentence. */
export const listRefused = (schema: JsonObject): string =>
  [...refusedKeywords(schema)]
    .slice(0, 8)
    .map((key) => (key === 'type' ? 'a list of types' : `\`${key}\``))
    .join(', ');

/** The same constraints in Gemini's fields, as far as it has them. */
function respelled(schema: JsonObject): JsonObject {
  const { oneOf, ...result } = schema;
  if (oneOf) result.anyOf ??= oneOf;
  if (Array.isArray(result.type)) {
    const types = result.type.filter((type) => type !== 'null');
    if (types.length < result.type.length) result.nullable = true;
    if (types.length > 1)
      result.anyOf ??= types.map((type) => ({ type, ...(type === 'array' && { items: schema.items }) }));
    result.type = types.length === 1 ? types[0] : undefined;
  }
  if (typeof result.const === 'string')
    Object.assign(result, { type: 'string', enum: [result.const], const: undefined });
  if (asArray(result.enum).includes(null)) {
    Object.assign(result, { nullable: true, enum: asArray(result.enum).filter((entry) => entry !== null) });
  }
  const tuple = asArray(result.prefixItems ?? result.items);
  if (tuple.length > 0 && !isObject(result.items)) result.items = { anyOf: tuple };
  return result;
}

/** A schema that Gemini accepts in `parameters`. References are inlined, and a recursive one ends in a bare object. */
export function simplified(root: JsonObject): JsonObject {
  let inlined = 0;
  function expand(schema: JsonObject, open: Set<string>): JsonObject {
    const { $ref, allOf, ...own } = schema;
    const parts = asArray(allOf).map(asObject);
    const ref = asString($ref);
    if (ref !== undefined) {
      const target = open.has(ref) || ++inlined > MOST_INLINED ? undefined : resolveRef(root, ref);
      open.add(ref);
      parts.push(target ?? { type: 'object' });
    }
    return parts.map((part) => expand(part, open)).reduce(merged, own);
  }
  function simplify(schema: JsonObject, outer: Set<string>): JsonObject {
    const open = new Set(outer);
    const entries = Object.entries(respelled(expand(schema, open))).filter(([, value]) => value !== undefined);
    const kept = Object.fromEntries(entries.filter(([key, value]) => fits(key, value)));
    const lost = entries.filter(([key, value]) => !fits(key, value) && WORTH_A_NOTE.includes(key));
    const notes = lost.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(', ');
    return mapChildren(notes ? withNote(kept, `(${notes})`) : kept, (child) => simplify(child, open));
  }
  return refusedKeywords(root).size > 0 ? simplify(root, new Set()) : root;
}
