import { isObject, type JsonObject } from '../../model/json';
import { changes } from '../replies/support/changes';
import { defineRule } from '../rule';
import { refusedKeywords } from './support/gemini-schema';
import { mapDeclarations } from './support/schemas';

function moved(declaration: JsonObject): JsonObject {
  const { parameters } = declaration;
  if (!isObject(parameters) || refusedKeywords(parameters).size === 0) return declaration;
  return { ...declaration, parameters: undefined, parametersJsonSchema: parameters };
}

const schema = { type: 'object', additionalProperties: false };

export const geminiJsonSchema = defineRule({
  id: 'gemini-json-schema',
  title: 'Send tool schemas to Gemini as JSON Schema',
  description:
    "Gemini's parameters field takes only part of JSON Schema. This moves a schema that needs more to " +
    'parametersJsonSchema, unchanged.',
  group: 'Tools',
  apis: ['gemini'],
  safety: 'safe',
  request: ({ body }) => changes(body, mapDeclarations(body, moved)),
  examples: [
    {
      title: 'A schema made by zod',
      api: 'gemini',
      request: { tools: [{ functionDeclarations: [{ name: 'read', parameters: schema }] }] },
      becomes: { request: { tools: [{ functionDeclarations: [{ name: 'read', parametersJsonSchema: schema }] }] } },
    },
  ],
});
