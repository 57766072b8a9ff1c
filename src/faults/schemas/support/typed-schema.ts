import { defined } from '../../../apis/common/content';
import { mapChildren } from '../../../apis/common/requests/schemas';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { withNote } from './schemas';

/** The keywords that only one type may have. */
const OWNERS = { properties: 'object', required: 'object', items: 'array' };
const TYPED_ELSEWHERE = ['$ref', 'anyOf', 'any_of', 'oneOf', 'allOf'];
const STRING_FORMATS = ['enum', 'date-time'];

const typeOf = (schema: JsonObject): string | undefined => asString(schema.type)?.toLowerCase();

export function impliedType(schema: JsonObject): string {
  const owned = Object.entries(OWNERS).find(([keyword]) => schema[keyword] !== undefined);
  const sample = typeof (schema.const ?? asArray(schema.enum)[0] ?? schema.default);
  return owned?.[1] ?? (sample === 'number' || sample === 'boolean' ? sample : 'string');
}

/** Beside alternatives, the type and what goes with it belong in each of them. */
function intoBranches(schema: JsonObject): JsonObject {
  const { type, properties, required, items, anyOf, ...rest } = schema;
  if (!(type ?? properties ?? items)) return schema;
  const branches = asArray(anyOf).map((branch) => {
    const own = asObject(branch);
    const both = [...new Set([...asArray(required), ...asArray(own.required)])];
    const members = properties && { properties: { ...asObject(properties), ...asObject(own.properties) } };
    return { type, items, ...own, ...asObject(members), ...(both.length > 0 && { required: both }) };
  });
  return { ...rest, anyOf: branches };
}

function withType(schema: JsonObject): JsonObject {
  if (TYPED_ELSEWHERE.some((keyword) => schema[keyword]) || Array.isArray(schema.type)) return schema;
  const result: JsonObject = { ...schema, type: schema.type ?? impliedType(schema) };
  const type = typeOf(result);
  for (const [keyword, owner] of Object.entries(OWNERS)) if (type !== owner) delete result[keyword];
  if (type === 'array') result.items ??= {};
  const names = asArray(result.required).filter((name) => Object.hasOwn(asObject(result.properties), String(name)));
  if (result.required) result.required = names;
  const { format, ...unformatted } = result;
  const isRefused = type === 'string' && format && !STRING_FORMATS.includes(String(format));
  return isRefused ? withNote(unformatted, `(format: ${format})`) : result;
}

/** `true` is the schema that allows anything. */
const spelledOut = (properties: Json): JsonObject =>
  Object.fromEntries(Object.entries(asObject(properties)).map(([name, each]) => [name, isObject(each) ? each : {}]));

function typedChild(schema: JsonObject): JsonObject {
  return typed(Array.isArray(schema.anyOf) ? intoBranches(schema) : schema);
}

/** A branch narrows its parent, so it has the parent's type, and the parent's properties that it requires. */
function typedBranch(parent: JsonObject, branch: JsonObject, isOneOfAll: boolean): JsonObject {
  const type = branch.type ?? parent.type;
  if (branch.$ref || (!type && isOneOfAll && !branch.properties)) return mapChildren(branch, typedChild);
  const required = Object.entries(asObject(parent.properties)).filter(([name]) =>
    asArray(branch.required).includes(name),
  );
  const properties = required.length > 0 && {
    properties: { ...Object.fromEntries(required), ...asObject(branch.properties) },
  };
  return typedChild({ ...branch, ...(type && { type }), ...properties });
}

function typed(schema: JsonObject): JsonObject {
  const own = withType(isObject(schema.properties) ? { ...schema, properties: spelledOut(schema.properties) } : schema);
  // These say what is allowed besides, or what is not, so a type would change their meaning.
  const { additionalProperties, not, if: condition, then, else: otherwise, anyOf, oneOf, allOf, ...described } = own;
  return {
    ...own,
    ...mapChildren(described, typedChild),
    ...mapChildren(defined({ anyOf, oneOf }), (branch) => typedBranch(own, branch, false)),
    ...mapChildren(defined({ allOf }), (branch) => typedBranch(own, branch, true)),
  };
}

/** A tool's schema with a type wherever Gemini and Kimi want one, and only the keywords that go with that type. */
export const typedRoot = (schema: JsonObject): JsonObject => typed({ ...schema, type: schema.type ?? 'object' });
