import { z } from 'zod';
import { asJsonSchema } from '../../apis/common/requests/schemas';
import type { JsonObject } from '../../model/json';
import { changes } from '../../wire/changes';
import { blame, defineToolConstraint, type Found, needed, type Rule, type Seen } from '../define';
import { listRefused, refusedKeywords } from './support/narrow-schema';
import { isEmptyObject, schemasIn } from './support/schemas';
import { typedRoot } from './support/typed-schema';

const toGemini = (more: JsonObject): JsonObject => ({
  tools: [{ functionDeclarations: [{ name: 'read', ...more }] }],
});
const closed = { type: 'object', additionalProperties: false };

export const geminiJsonSchema = defineToolConstraint({
  id: 'gemini-json-schema',
  title: 'Send tool schemas to Gemini as JSON Schema',
  description:
    "Gemini's parameters field takes only part of JSON Schema. This moves a schema that needs more to parametersJsonSchema.",
  apis: ['gemini'],
  options: z.object({
    emptyObjects: z.boolean().default(false).describe('Also move a schema that has an object without properties.'),
  }),
  fit(schema, { schemaForm }, { emptyObjects }) {
    const needsMore = (): boolean =>
      refusedKeywords(schema).size > 0 ||
      (emptyObjects && schemasIn(schema).some(isEmptyObject)) ||
      changes(schema, typedRoot(schema)).length > 0;
    if (schemaForm !== 'narrow' || !needsMore()) return {};
    const spelled = { ...asJsonSchema(schema), type: 'object' };
    // The original keeps its bytes.
    return { schemaForm: 'full', schema: changes(schema, spelled).length > 0 ? spelled : schema };
  },
  what: ({ schema }) =>
    `has ${listRefused(schema) || 'an empty object, or a part without a fitting type,'} in its schema`,
  examples: {
    'An array of anything, with types in capitals': {
      request: toGemini({ parameters: { type: 'OBJECT', properties: { tags: { type: 'ARRAY' } } } }),
      becomes: toGemini({ parametersJsonSchema: { type: 'object', properties: { tags: { type: 'array' } } } }),
    },
    'A schema made by zod': {
      request: toGemini({ parameters: closed }),
      becomes: toGemini({ parametersJsonSchema: closed }),
    },
  },
});

/** Blames what `rule` repairs. Where the API has a field for all of JSON Schema, the fix is that, which loses nothing. */
export function blameNarrowly(seen: Seen, rule: Rule, ...first: Rule[]): Found | null {
  const found = blame(seen, [rule], { ahead: needed(seen, ...first) });
  const lacksField = /Unknown name \W*parameters_?json_?schema/i.test(seen.said);
  const moved = found && !lacksField ? needed(seen, geminiJsonSchema.rule) : [];
  return found && moved.length > 0 ? { ...found, fix: moved } : found;
}
