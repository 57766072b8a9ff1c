import { z } from 'zod';
import { isObject, type JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { COMBINERS } from './fold-schema-alternatives';
import { isEmptyObject } from './support/schemas';

/** PHP prints an empty object as a list, and Go an empty list as null. */
function completed(schema: JsonObject): JsonObject {
  if (schema.$ref || (schema.type || 'object') !== 'object') return schema;
  const properties = isObject(schema.properties) ? schema.properties : {};
  return { ...schema, type: 'object', properties, required: schema.required ?? undefined };
}

const takesNothing = (schema: JsonObject): boolean =>
  isEmptyObject(schema) && !['additionalProperties', 'patternProperties', ...COMBINERS].some((key) => schema[key]);

export const objectToolSchemas = defineToolConstraint({
  id: 'object-tool-schemas',
  title: 'Make each tool schema an object',
  description:
    'A tool that takes nothing often has an empty schema, or none. This adds the type "object" and an empty list of properties.',
  // Gemini refuses an object without properties, and wants no schema instead.
  apis: ['chat', 'responses', 'anthropic', 'ollama', 'bedrock'],
  options: z.object({
    keepMissing: z.boolean().default(false).describe('Leave a tool alone that has no schema at all.'),
    omitEmpty: z.boolean().default(false).describe('Give a tool that takes nothing no schema, as Gemini wants.'),
  }),
  fit(schema, tool, { keepMissing, omitEmpty }) {
    if ((keepMissing || omitEmpty) && !tool.schema) return {};
    return { schema: omitEmpty && takesNothing(completed(schema)) ? undefined : completed(schema) };
  },
  what({ place, options }) {
    if (place !== '(root)') return `has no \`${place}\` at the top of its schema`;
    return options.omitEmpty ? 'takes nothing, and says so with an empty schema' : 'has no schema';
  },
  finding: {
    id: 'schema-root-incomplete',
    title: 'A tool schema is empty or missing',
    description: 'Many servers want `type: "object"` and `properties`, even for a tool that takes nothing.',
    wording:
      /schema missing properties|must (be a JSON Schema of|have) .?type|(input_?schema|parameters)(\.json)?(\.type|\.properties)?['"]?:? (is |Field |Input should be 'object|must be one of)?(required|empty|')|missing field `(parameters|input_schema)`|^param: tools\S*parameters(\.\w+)?$|unmarshal array into .{0,80}parameters\.properties of|Unrecognized schema: \{"type":""|(None|null|\[\]) is not of type/im,
    options({ said, prompt }) {
      const hasAlternatives = prompt.tools.some(
        ({ schema }) => isObject(schema) && COMBINERS.some((key) => schema[key]),
      );
      return /missing items|In context=\('/.test(said) || (hasAlternatives && /type/.test(said)) ? null : {};
    },
  },
  examples: {
    'A tool that takes nothing': {
      prompt: declaring({ type: 'object' }),
      becomes: declaring(objectOf({})),
      refusal: "Invalid schema for function 'run': object schema missing properties.",
      says: '"run", which has no `properties`',
    },
    'An empty list in the place of the properties': {
      prompt: declaring({ properties: [], required: null }),
      becomes: declaring(objectOf({})),
      refusal: 'json: cannot unmarshal array into Go struct field .tools.function.parameters.properties of type map',
    },
  },
});
