import { asObject, type JsonObject } from '../../model/json';
import type { Generation, Prompt } from '../../model/prompt';
import { readEffort, readOutput, readToolChoice, writeEffort, writeOutput, writeToolChoice } from '../chat/generation';
import { defined } from '../common/content';
import { type Fields, readFields, writeFields } from '../common/requests/generation';
import { group } from '../common/requests/spelling';

const FIELDS: Fields = {
  maxTokens: 'max_output_tokens',
  temperature: 'temperature',
  topP: 'top_p',
  parallelCalls: 'parallel_tool_calls',
  cacheKey: 'prompt_cache_key',
};

export function readResponsesGeneration(body: JsonObject): Generation {
  const { effort, summary } = asObject(body.reasoning);
  return defined({
    ...readFields(body, FIELDS),
    ...readEffort(effort),
    showsReasoning: summary ? summary !== 'none' : undefined,
    toolChoice: readToolChoice(body.tool_choice),
    output: readOutput(asObject(asObject(body.text).format)),
  });
}

const flat = (type: string, members: JsonObject): JsonObject => ({ type, ...members });

export function writeResponsesGeneration(prompt: Prompt): JsonObject {
  const { generation } = prompt;
  return {
    ...writeFields(generation, FIELDS),
    reasoning: group({ effort: writeEffort(generation), summary: generation.showsReasoning ? 'auto' : undefined }),
    tool_choice: writeToolChoice(prompt, flat),
    text: group({ format: writeOutput(generation, flat) }),
  };
}
