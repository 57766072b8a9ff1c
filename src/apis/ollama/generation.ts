import { asObject, asString, isObject, type JsonObject } from '../../model/json';
import type { Generation } from '../../model/prompt';
import { defined } from '../common/content';
import { asBoolean, type Fields, readFields, writeFields } from '../common/requests/generation';
import { group } from '../common/requests/spelling';

const FIELDS: Fields = {
  maxTokens: 'num_predict',
  temperature: 'temperature',
  topP: 'top_p',
  topK: 'top_k',
  presencePenalty: 'presence_penalty',
  frequencyPenalty: 'frequency_penalty',
  seed: 'seed',
  stop: 'stop',
};

export function readOllamaGeneration({ options, think, format }: JsonObject): Generation {
  const { maxTokens, ...others } = readFields(asObject(options), FIELDS);
  return defined({
    ...others,
    // A negative number means no limit.
    maxTokens: maxTokens !== undefined && maxTokens >= 0 ? maxTokens : undefined,
    reasons: asBoolean(think),
    effort: asString(think),
    output: isObject(format) ? { schema: format } : format === 'json' ? {} : undefined,
  });
}

export function writeOllamaGeneration(generation: Generation): JsonObject {
  const { reasons, effort, output } = generation;
  return {
    think: reasons === false ? false : (effort ?? reasons),
    format: output && (output.schema ?? 'json'),
    options: group(writeFields(generation, FIELDS)),
  };
}
