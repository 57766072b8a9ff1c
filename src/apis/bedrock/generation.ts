import { asObject, type JsonObject } from '../../model/json';
import type { Generation } from '../../model/prompt';
import { readThinking, writeThinking } from '../anthropic/generation';
import { defined } from '../common/content';
import { type Fields, readFields, writeFields } from '../common/requests/generation';
import { group } from '../common/requests/spelling';

const FIELDS: Fields = { maxTokens: 'maxTokens', temperature: 'temperature', topP: 'topP', stop: 'stopSequences' };

function readToolChoice({ auto, any, tool }: JsonObject): Generation['toolChoice'] {
  if (tool) return { mode: 'required', names: [String(asObject(tool).name)] };
  return auto || any ? { mode: any ? 'required' : 'auto' } : undefined;
}

export const readConverseGeneration = (body: JsonObject): Generation =>
  defined({
    ...readFields(asObject(body.inferenceConfig), FIELDS),
    ...readThinking(asObject(asObject(body.additionalModelRequestFields).thinking)),
    toolChoice: readToolChoice(asObject(asObject(body.toolConfig).toolChoice)),
  });

function writeToolChoice({ toolChoice }: Generation): JsonObject | undefined {
  if (toolChoice?.mode !== 'required') return toolChoice?.mode === 'auto' ? { auto: {} } : undefined;
  return toolChoice.names?.length === 1 ? { tool: { name: toolChoice.names[0] } } : { any: {} };
}

export const writeConverseGeneration = (generation: Generation): JsonObject => ({
  inferenceConfig: group(writeFields(generation, FIELDS)),
  toolConfig: group({ toolChoice: writeToolChoice(generation) }),
  additionalModelRequestFields: group({ thinking: writeThinking(generation) }),
});
