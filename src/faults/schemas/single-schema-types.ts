import { z } from 'zod';
import { asArray, asObject, type JsonObject } from '../../model/json';
import { anyOf, declaring, defineToolConstraint, objectOf } from '../define';
import { mapAll, withNote } from './support/schemas';
import { impliedType } from './support/typed-schema';

function withOneType(schema: JsonObject): JsonObject {
  const { type: types } = schema;
  if (!Array.isArray(types)) return schema;
  const type = types.find((each) => each !== 'null') ?? 'null';
  const others = types.filter((each) => each !== type);
  return others.length > 0
    ? withNote({ ...schema, type }, `(May also be ${others.join(' or ')}.)`)
    : { ...schema, type };
}

/** Alternatives give way to the first of them, and a part that allows anything becomes a string. */
function withSomeType(schema: JsonObject): JsonObject {
  if (schema.type || schema.$ref || schema.allOf) return withOneType(schema);
  const { anyOf: any, oneOf: one, ...own } = schema;
  const branches = asArray(any ?? one).map(asObject);
  // zod writes `undefined` as the schema that allows nothing.
  const first = branches.find(({ type, not }) => type !== 'null' && (type || !not));
  if (!first) return { ...own, type: impliedType(own) };
  const others = branches.filter((each) => each !== first).map((each) => JSON.stringify(each));
  const chosen = withSomeType({ ...first, ...own });
  return others.length > 0 ? withNote(chosen, `(May also be ${others.join(' or ')}.)`) : chosen;
}

/** llama.cpp quotes the line at which a template fails. This one compares a part's type with the names of types. */
const OF_TEMPLATE = /"(number|integer)"[\s\S]{0,300}(Unknown operator|Cannot perform operation)/;

export const singleSchemaTypes = defineToolConstraint({
  id: 'single-schema-types',
  title: 'Give each part of a tool schema one type',
  description:
    'Some servers and chat templates read a type as one word. This keeps the first of a list, and names the others in the description.',
  options: z.object({
    untyped: z.boolean().default(false).describe('Also give one to a part that has alternatives, or no type at all.'),
  }),
  fit: (schema, _, { untyped }) => ({
    schema: mapAll(schema, (each) => (untyped && each !== schema ? withSomeType(each) : withOneType(each))),
  }),
  what: ({ place }) => `has no single type at \`${place}\``,
  loses: 'Only the first type of a list is still allowed by the schema.',
  finding: {
    id: 'schema-type-list-refused',
    title: 'A list of types in a tool schema is refused',
    description: 'zod and Pydantic write an optional value as `["string", "null"]`.',
    wording: anyOf(
      /unmarshal array into .{0,120}\btype of type string|\btype\b.{0,40}(must be (a )?string, (not|got|but)|invalid type: sequence)/,
      /unhashable type: .?(list|Array)|filter .{0,40}(upper|lower).{0,40}(array|list)|concatenate str \(not "list"\)/,
      OF_TEMPLATE,
    ),
    options: ({ said }) => (OF_TEMPLATE.test(said) ? { untyped: true } : {}),
  },
  examples: {
    'A string or null': {
      prompt: declaring(objectOf({ to: { type: ['string', 'null'] } })),
      becomes: declaring(objectOf({ to: { type: 'string', description: '(May also be null.)' } })),
      refusal:
        'json: cannot unmarshal array into Go struct field .tools.function.parameters.properties.type of type string',
    },
    'A template that looks each type up in a list': {
      options: { untyped: true },
      prompt: declaring(objectOf({ to: { anyOf: [{ type: 'null' }, { type: 'integer' }] }, note: {} })),
      becomes: declaring(
        objectOf({ to: { type: 'integer', description: '(May also be {"type":"null"}.)' }, note: { type: 'string' } }),
      ),
      refusal: '{%- elif t in ("number", "integer") -%}\nError: Cannot perform operation in on undefined values',
    },
  },
});
