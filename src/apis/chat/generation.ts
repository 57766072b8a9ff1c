import { asArray, asObject, asString, type Json, type JsonObject } from '../../model/json';
import type { Generation, Prompt } from '../../model/prompt';
import { defined } from '../common/content';
import { asBoolean, type Fields, readFields, writeFields } from '../common/requests/generation';
import { group } from '../common/requests/spelling';

const fieldsIn = (body: JsonObject): Fields => ({
  maxTokens: typeof body.max_completion_tokens === 'number' ? 'max_completion_tokens' : 'max_tokens',
  temperature: 'temperature',
  topP: 'top_p',
  presencePenalty: 'presence_penalty',
  frequencyPenalty: 'frequency_penalty',
  seed: 'seed',
  choices: 'n',
  stop: 'stop',
  parallelCalls: 'parallel_tool_calls',
  cacheKey: 'prompt_cache_key',
});

const MODES = ['auto', 'none', 'required'] as const;

/** Chat nests what Responses has flat, and this reads both. A built-in tool goes by its type. */
export function readToolChoice(value: Json | undefined): Generation['toolChoice'] {
  const choice = asObject(value);
  const mode = MODES.find((each) => each === value || each === choice.type);
  if (mode || !choice.type) return mode && { mode };
  const nameOf = (tool: JsonObject): string =>
    String(asObject(tool[String(tool.type)] ?? tool.function ?? tool).name ?? tool.type);
  if (choice.type !== 'allowed_tools') return { mode: 'required', names: [nameOf(choice)] };
  const allowed = asObject(choice.allowed_tools ?? choice);
  return {
    mode: allowed.mode === 'required' ? 'required' : 'auto',
    names: asArray(allowed.tools).map(asObject).map(nameOf),
  };
}

/** `nest` gives a typed object as the API spells it. */
export function writeToolChoice(
  { generation: { toolChoice }, tools }: Prompt,
  nest: (type: string, members: JsonObject) => JsonObject,
): Json | undefined {
  if (!toolChoice?.names) return toolChoice?.mode;
  const named = toolChoice.names.map((name) => {
    const type = tools.find((tool) => tool.name === name)?.type ?? 'function';
    return type === 'function' || type === 'custom' ? nest(type, { name }) : { type };
  });
  if (toolChoice.mode === 'required' && named.length === 1) return named[0];
  return nest('allowed_tools', { mode: toolChoice.mode, tools: named });
}

export function readOutput(format: JsonObject): Generation['output'] {
  if (format.type !== 'json_schema') return format.type === 'json_object' ? {} : undefined;
  const { schema, name, description, strict } = asObject(format.json_schema ?? format);
  return defined({ schema, name: asString(name), description: asString(description), strict: asBoolean(strict) });
}

export function writeOutput(
  { output }: Generation,
  nest: (type: string, members: JsonObject) => JsonObject,
): JsonObject | undefined {
  if (output?.schema === undefined) return output && { type: 'json_object' };
  const { schema, name = 'output', description, strict } = output;
  return nest('json_schema', defined({ name, description, schema, strict }));
}

export function readEffort(value: Json | undefined): Generation {
  const effort = asString(value);
  return effort === 'none' ? { reasons: false } : { effort };
}

export const writeEffort = ({ reasons, effort }: Generation): string | undefined =>
  reasons === false ? 'none' : effort;

/** OpenRouter's spelling, which has the effort in an object. */
const nestsEffort = (body: JsonObject): boolean => !body.reasoning_effort && Boolean(asObject(body.reasoning).effort);

export const readChatGeneration = (body: JsonObject): Generation =>
  defined({
    ...readFields(body, fieldsIn(body)),
    ...readEffort(nestsEffort(body) ? asObject(body.reasoning).effort : body.reasoning_effort),
    toolChoice: readToolChoice(body.tool_choice),
    output: readOutput(asObject(body.response_format)),
  });

export const nested = (type: string, members: JsonObject): JsonObject => ({ type, [type]: members });

export function writeChatGeneration(prompt: Prompt, sent: JsonObject): JsonObject {
  const { generation } = prompt;
  const effort = writeEffort(generation);
  return {
    ...writeFields(generation, fieldsIn(sent)),
    ...(nestsEffort(sent) ? { reasoning: group({ effort }) } : { reasoning_effort: effort }),
    tool_choice: writeToolChoice(prompt, nested),
    response_format: writeOutput(generation, nested),
  };
}
