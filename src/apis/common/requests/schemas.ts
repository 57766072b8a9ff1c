import { asNumber, asObject, asString, isObject, type Json, type JsonObject, parseJson } from '../../../model/json';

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

/** In the order of their numbers, which older SDKs send. */
const GEMINI_TYPES = [undefined, 'string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

const typeName = (type: Json): Json =>
  (typeof type === 'number' ? GEMINI_TYPES[type] : asString(type)?.toLowerCase()) ?? type;

const orNull = (schemas: Json[]): Json[] =>
  schemas.some((each) => asObject(each).type === 'null') ? schemas : [...schemas, { type: 'null' }];

function withNull({ $ref, ...schema }: JsonObject): JsonObject {
  const { type, anyOf, oneOf, allOf, enum: values } = schema;
  return {
    ...schema,
    ...(type !== undefined && { type: [...new Set([type, 'null'].flat())] }),
    ...(Array.isArray(anyOf) && { anyOf: orNull(anyOf) }),
    ...(Array.isArray(oneOf) && { oneOf: orNull(oneOf) }),
    ...(Array.isArray(allOf) && { allOf: allOf.map((each) => ({ anyOf: orNull([each]) })) }),
    ...($ref !== undefined && { anyOf: orNull([{ $ref }]) }),
    ...(Array.isArray(values) && !values.includes(null) && { enum: [...values, null] }),
  };
}

/** Gemini's own schemas spell a type in capitals, quote their numbers, allow null by a flag, and may say `any_of`. */
export function asJsonSchema(schema: JsonObject): JsonObject {
  const { nullable, ...rest } = Object.fromEntries(
    Object.entries(schema).map(([key, value]) => [camelCased(key), value]),
  );
  if (rest.type !== undefined) rest.type = Array.isArray(rest.type) ? rest.type.map(typeName) : typeName(rest.type);
  const types = [rest.type].flat();
  const isNumeric = (types.includes('integer') || types.includes('number')) && !types.includes('string');
  if (isNumeric && Array.isArray(rest.enum))
    rest.enum = rest.enum.map((each) => (typeof each === 'string' ? (asNumber(parseJson(each)) ?? each) : each));
  for (const [key, value] of Object.entries(rest)) {
    if (/^(min|max)[A-Z]/.test(key) && typeof value === 'string' && /^\d+$/.test(value)) rest[key] = Number(value);
  }
  return mapChildren(nullable === true ? withNull(rest) : rest, asJsonSchema);
}
