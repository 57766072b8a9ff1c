import type { JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { mapAll, withNote } from './support/schemas';

function withOneType(schema: JsonObject): JsonObject {
  const { type: types } = schema;
  if (!Array.isArray(types)) return schema;
  const type = types.find((each) => each !== 'null') ?? 'null';
  const others = types.filter((each) => each !== type);
  return others.length > 0
    ? withNote({ ...schema, type }, `(May also be ${others.join(' or ')}.)`)
    : { ...schema, type };
}

export const singleSchemaTypes = defineToolConstraint({
  id: 'single-schema-types',
  title: 'Give each part of a tool schema one type',
  description:
    'Some servers and chat templates read a type as one word. This keeps the first of a list, and names the others in the description.',
  fit: (schema) => ({ schema: mapAll(schema, withOneType) }),
  what: ({ place }) => `has a list of types at \`${place}\``,
  loses: 'Only the first type of a list is still allowed by the schema.',
  finding: {
    id: 'schema-type-list-refused',
    title: 'A list of types in a tool schema is refused',
    description: 'zod and Pydantic write an optional value as `["string", "null"]`.',
    wording:
      /unmarshal array into .{0,120}\btype of type string|unhashable type: .?(list|Array)|filter .{0,40}(upper|lower).{0,40}(array|list)|\btype\b.{0,40}(must be a string, (not|got|but)|invalid type: sequence)|concatenate str \(not "list"\)/i,
  },
  examples: {
    'A string or null': {
      prompt: declaring(objectOf({ to: { type: ['string', 'null'] } })),
      becomes: declaring(objectOf({ to: { type: 'string', description: '(May also be null.)' } })),
      refusal:
        'json: cannot unmarshal array into Go struct field .tools.function.parameters.properties.type of type string',
    },
  },
});
