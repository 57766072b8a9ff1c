import { z } from 'zod';
import { asArray, asObject, isObject, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { blame, declaring, defineToolConstraint, type Found, objectOf, type Rule, type Seen } from '../define';
import { quoted } from '../support/answer';
import { blameNarrowly, geminiJsonSchema } from './gemini-json-schema';
import { inlineSchemaRefs } from './inline-schema-refs';
import { objectToolSchemas } from './object-tool-schemas';
import { isEmptyObject, mapAll } from './support/schemas';
import { typedRoot } from './support/typed-schema';

/** What is wrong at the first place that the repair changes. */
function flawAt({ schema, place, path }: { schema: JsonObject; place: string; path: JsonPath }): string {
  const value = valueAt(schema, path);
  const owner = asObject(valueAt(schema, path.slice(0, -1)));
  const keyword = path.at(-1);
  if (value === undefined) return `lacks \`${place}\` in its schema`;
  if (value === true) return `has \`true\` in the place of a schema at \`${place}\``;
  if (keyword === 'type' && owner.anyOf) return `has \`${place}\` beside \`anyOf\`, and not in each alternative`;
  const known = isObject(owner.properties) ? Object.keys(owner.properties) : [];
  const stray = keyword === 'required' && asArray(value).find((name) => !known.includes(String(name)));
  if (stray) return `requires ${quoted(String(stray))} at \`${place}\`, and has no such property`;
  return `has \`${place}\` in its schema`;
}

const withSpare = (schema: JsonObject): JsonObject =>
  isEmptyObject(schema)
    ? { ...schema, properties: { unused: { type: 'string', description: 'Leave this out.' } } }
    : schema;

function findUntyped(seen: Seen, rule: Rule): Found | null {
  if (!/non-empty for OBJECT/i.test(seen.said))
    return blameNarrowly(seen, rule, ...(/\$ref|\$defs/.test(seen.said) ? [inlineSchemaRefs.rule] : []));
  return (
    blame(seen, [[geminiJsonSchema.rule, { emptyObjects: true }]]) ??
    blame(seen, [[objectToolSchemas.rule, { omitEmpty: true }]]) ??
    blame(seen, [[rule, { fillObjects: true }]])
  );
}

const KIMI = 'tools.function.parameters is not a valid moonshot flavored json schema';

export const typeToolSchemas = defineToolConstraint({
  id: 'type-tool-schemas',
  title: 'Give every part of a tool schema a type',
  description:
    'Gemini, Kimi and some versions of llama.cpp want a type on every schema, and nothing that does not go with it. One that allowed anything ' +
    'becomes a string. Required names that are no properties go, and a string format moves into the description.',
  options: z.object({
    fillObjects: z.boolean().default(false).describe('Also give each object that has no properties an optional one.'),
  }),
  fit(schema, tool, { fillObjects }) {
    if (tool.schema !== schema || tool.schemaForm === 'full') return {};
    return { schema: fillObjects ? mapAll(typedRoot(schema), withSpare) : typedRoot(schema) };
  },
  what: flawAt,
  loses: 'A part that allowed anything now allows one type, and formats are no longer enforced.',
  finding: {
    id: 'schema-part-untyped',
    title: 'Part of a schema lacks its type, or has more than its type allows',
    description:
      'Gemini, Kimi and some versions of llama.cpp want a type on every schema. Gemini also refuses most string formats, and required names that are no properties.',
    wording:
      /function_?declarations\W+\d+\W+parameters\S{0,200}: |functionDeclaration.{0,200}(schema|type)|(only allowed|non-empty) for \w+ type|moonshot flavored|Unrecognized schema|schema must have a 'type' key/i,
    find: findUntyped,
    examples: {
      'A required name that is no property, on Kimi': {
        prompt: declaring(objectOf({ to: { type: 'string' } }, { required: ['to', 'from'] })),
        refusal: KIMI,
        says: 'requires "from"',
      },
      'A part that allows anything, on llama.cpp': {
        prompt: declaring(objectOf({ to: { description: 'Where.' } })),
        refusal: 'JSON schema conversion failed:\nUnrecognized schema: {"description":"Where."}',
      },
      'Any other server': { prompt: declaring(objectOf({ mode: { enum: ['fast'] } })) },
    },
  },
  examples: {
    'An untyped enum, an array of anything, a format and a stray name': {
      prompt: declaring(
        objectOf(
          { via: { enum: ['get'] }, tags: { type: 'array' }, url: { type: 'string', format: 'uri' } },
          { required: ['url', 'body'] },
        ),
      ),
      refusal: 'tools[0].function_declarations[0].parameters.properties[via].enum: only allowed for STRING type',
      says: '"run", which lacks `properties.via.type`',
      becomes: declaring(
        objectOf(
          {
            via: { enum: ['get'], type: 'string' },
            tags: { type: 'array', items: { type: 'string' } },
            url: { type: 'string', description: '(format: uri)' },
          },
          { required: ['url'] },
        ),
      ),
    },
    'A type beside alternatives': {
      prompt: declaring(objectOf({ port: { type: 'integer', anyOf: [{ maximum: 80 }] } })),
      refusal: KIMI,
      says: '`properties.port.type` beside `anyOf`',
      becomes: declaring(objectOf({ port: { anyOf: [{ type: 'integer', maximum: 80 }] } })),
    },
  },
});
