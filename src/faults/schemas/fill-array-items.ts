import { asString, type JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf, unlessProviderTookIt } from '../define';
import { mapAll } from './support/schemas';

function withItems(schema: JsonObject): JsonObject {
  const isArray = [schema.type].flat().some((type) => asString(type)?.toLowerCase() === 'array');
  return isArray && schema.items === undefined ? { ...schema, items: {} } : schema;
}

export const fillArrayItems = defineToolConstraint({
  id: 'fill-array-items',
  title: 'Give array schemas their items',
  description:
    'OpenAI refuses the whole request when one array in one tool schema has no items. ' +
    'This adds "items": {}, which allows the same values. Strict mode needs a real schema there.',
  fit: (schema, tool) => (tool.schemaForm !== 'full' ? { schema: mapAll(schema, withItems) } : {}),
  what: ({ place }) => `has an array without \`items\` at \`${place.replace(/\.?items$/, '')}\``,
  finding: {
    id: 'schema-array-without-items',
    title: 'An array schema without items',
    description: 'That is valid JSON Schema, but OpenAI and Gemini do not take it.',
    wording: /array schema missing items|items: missing field|array.{0,40}\bitems\b|missing.{0,20}\bitems\b/i,
    because: 'and OpenAI and Gemini refuse that',
    unprompted: true,
    options: unlessProviderTookIt,
  },
  examples: {
    'An array of anything': {
      prompt: declaring(objectOf({ labels: { type: 'array' } })),
      becomes: declaring(objectOf({ labels: { type: 'array', items: {} } })),
      refusal: "Invalid schema for function 'run': array schema missing items.",
      says: '`properties.labels`',
    },
  },
});
