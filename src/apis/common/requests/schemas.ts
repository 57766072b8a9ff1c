import { asString, isObject, type Json, type JsonObject } from '../../../model/json';

type Mapper = (schema: JsonObject) => JsonObject;

const ONE = `items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames
  not if then else`.split(/\s+/);
const LIST = ['anyOf', 'any_of', 'oneOf', 'allOf', 'prefixItems', 'items'];
const BY_NAME = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas', 'dependencies'];

/**
 * Maps the schemas directly inside a schema. Only those: a property may be named `items`, and a default is data. When
 * `map` changes none of them, the schema itself comes back.
 */
export function mapChildren(schema: JsonObject, map: Mapper): JsonObject {
  let changed = false;
  const one = <Child extends Json | undefined>(child: Child): Child | JsonObject => {
    const mapped = isObject(child) ? map(child) : child;
    changed ||= mapped !== child;
    return mapped;
  };
  const members = Object.entries(schema).map(([key, value]) => {
    if (Array.isArray(value)) return [key, LIST.includes(key) ? value.map(one) : value];
    if (!isObject(value) || !BY_NAME.includes(key)) return [key, ONE.includes(key) ? one(value) : value];
    return [key, Object.fromEntries(Object.entries(value).map(([name, child]) => [name, one(child)]))];
  });
  return changed ? Object.fromEntries(members) : schema;
}

const camelCased = (key: string): string =>
  key.replace(/^(any|min|max|property)_(\w)/, (_all, word, letter) => word + letter.toUpperCase());

/** Gemini's own schemas spell a type in capitals, quote their counts, allow null by a flag, and may say `any_of`. */
export function asJsonSchema(schema: JsonObject): JsonObject {
  const { nullable, ...rest } = Object.fromEntries(
    Object.entries(schema).map(([key, value]) => [camelCased(key), value]),
  );
  const type = asString(schema.type)?.toLowerCase();
  if (type) rest.type = nullable === true ? [type, 'null'] : type;
  for (const [key, value] of Object.entries(rest)) {
    if (/^(min|max)[A-Z]/.test(key) && typeof value === 'string' && /^\d+$/.test(value)) rest[key] = Number(value);
  }
  return mapChildren(rest, asJsonSchema);
}
