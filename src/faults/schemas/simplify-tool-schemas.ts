import { declaring, defineToolConstraint, objectOf } from '../define';
import { wasAccepted } from '../refusals';
import { blameNarrowly } from './gemini-json-schema';
import { listRefused, simplified } from './support/narrow-schema';

export const simplifyToolSchemas = defineToolConstraint({
  id: 'simplify-tool-schemas',
  title: 'Reduce tool schemas to what Gemini accepts',
  description:
    'Inlines references, turns const into enum and a list of types into nullable or anyOf, and removes the keywords ' +
    'that Gemini does not know. Bounds that it cannot express move into the description.',
  fit: (schema, tool) => (tool.schemaForm !== 'full' ? { schema: simplified(schema) } : {}),
  what: ({ schema }) => `has ${listRefused(schema)} in its schema`,
  loses: 'The keywords that Gemini does not know are no longer enforced.',
  finding: {
    id: 'schema-keyword-refused',
    title: 'Schema keywords that Gemini refuses',
    description:
      "Gemini's parameters field takes only part of JSON Schema. Schemas made by zod or by MCP servers use more.",
    affects: 'Gemini refuses the whole request, also behind a compatible endpoint.',
    wording:
      /(Unknown name|Invalid value).{0,80}\bat '[^']{0,400}(tools|parameters)|Unknown name "(\$|additionalProperties|const"|exclusiveM|propertyNames)|Proto field is not repeating/,
    unprompted: true,
    find(seen, rule) {
      // Elsewhere these keywords are everyday, and only the refusal shows that Gemini is behind the API.
      const isNarrow = seen.prompt.tools.some(({ schemaForm }) => schemaForm === 'narrow');
      return seen.said || (isNarrow && !wasAccepted(seen.subject)) ? blameNarrowly(seen, rule) : null;
    },
    examples: { 'Any other server': { prompt: declaring(objectOf({}, { additionalProperties: false })) } },
  },
  examples: {
    'Refused keywords, and a property named after one': {
      prompt: declaring(
        objectOf(
          { const: { const: 'fast' }, to: { $ref: '#/$defs/path' }, tries: { type: 'integer', exclusiveMinimum: 0 } },
          { additionalProperties: false, $defs: { path: { type: ['string', 'null'] } } },
        ),
      ),
      refusal: `Unknown name "const" at 'tools[0].function_declarations[0].parameters': Cannot find field.`,
      says: '"run", which has `additionalProperties`, `$defs`, `const`',
      becomes: declaring(
        objectOf({
          const: { type: 'string', enum: ['fast'] },
          to: { type: 'string', nullable: true },
          tries: { type: 'integer', description: '(exclusiveMinimum: 0)' },
        }),
      ),
    },
  },
});
