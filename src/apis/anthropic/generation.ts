import { asNumber, asObject, asString, type JsonObject } from '../../model/json';
import type { Generation } from '../../model/prompt';
import { defined } from '../common/content';
import {
  asBoolean,
  asStrings,
  budgetOf,
  effortOf,
  type Fields,
  readFields,
  writeFields,
} from '../common/requests/generation';
import { group } from '../common/requests/spelling';
import { MIN_BUDGET } from '../common/requests/thinking-settings';

const FIELDS: Fields = {
  maxTokens: 'max_tokens',
  temperature: 'temperature',
  topP: 'top_p',
  topK: 'top_k',
  stop: 'stop_sequences',
};

function readToolChoice({ type, name }: JsonObject): Generation['toolChoice'] {
  if (type === 'tool') return { mode: 'required', names: [String(name)] };
  if (type === 'any') return { mode: 'required' };
  return type === 'auto' || type === 'none' ? { mode: type } : undefined;
}

export const readThinking = ({ type, budget_tokens, display }: JsonObject): Generation => ({
  reasons: type ? type !== 'disabled' : undefined,
  reasoningBudget: asNumber(budget_tokens),
  showsReasoning: display ? display !== 'omitted' : undefined,
});

export function readAnthropicGeneration(body: JsonObject): Generation {
  const { effort, format = body.output_format } = asObject(body.output_config);
  const serial = asBoolean(asObject(body.tool_choice).disable_parallel_tool_use);
  return defined({
    ...readFields(body, FIELDS),
    toolChoice: readToolChoice(asObject(body.tool_choice)),
    parallelCalls: serial === undefined ? undefined : !serial,
    ...readThinking(asObject(body.thinking)),
    effort: asString(effort),
    output: format ? { schema: asObject(format).schema } : undefined,
  });
}

function writeToolChoice({ toolChoice, parallelCalls }: Generation): JsonObject | undefined {
  if (!toolChoice && parallelCalls !== false) return undefined;
  const { mode = 'auto', names = [] } = toolChoice ?? {};
  if (mode === 'none') return { type: mode };
  const forced = names.length === 1 ? { type: 'tool', name: names[0] } : { type: 'any' };
  const serial = parallelCalls === false ? true : undefined;
  return defined({ ...(mode === 'auto' ? { type: mode } : forced), disable_parallel_tool_use: serial });
}

export function writeThinking({ reasons, reasoningBudget, showsReasoning }: Generation): JsonObject | undefined {
  if (!reasons) return reasons === false ? { type: 'disabled' } : undefined;
  const display = showsReasoning ? 'summarized' : 'omitted';
  return defined({
    type: reasoningBudget === undefined ? 'adaptive' : 'enabled',
    budget_tokens: reasoningBudget,
    display: showsReasoning === undefined ? undefined : display,
  });
}

export function writeAnthropicGeneration(generation: Generation, sent: JsonObject): JsonObject {
  const { effort, output } = generation;
  const format = output?.schema === undefined ? undefined : { type: 'json_schema', schema: output.schema };
  return {
    ...writeFields(generation, FIELDS),
    tool_choice: writeToolChoice(generation),
    thinking: writeThinking(generation),
    ...(sent.output_format
      ? { output_format: format, output_config: group({ effort }) }
      : { output_config: group({ effort, format }) }),
  };
}

/** The API insists on a limit. A small one would be spent on thinking, and every current Claude takes this one. */
const USUAL_LIMIT = 32_000;
/** These take an effort. Earlier models, and other servers, take a budget. */
const THINKS_ADAPTIVELY = /claude-[a-z]+-(4[-.][6-9]|[5-9])(?!\d)/;

/** Settings from another API, within what this one allows together. */
export function fitGeneration(generation: Generation, model: string, hasPrefill: boolean): Generation {
  const { maxTokens = USUAL_LIMIT, temperature, toolChoice } = generation;
  const isClaude = /claude/i.test(model);
  // Claude refuses a stop string that is only white space.
  const stop = isClaude ? asStrings(generation.stop?.filter((each) => each.trim())) : generation.stop;
  const plain = {
    ...generation,
    maxTokens,
    stop,
    effort: undefined,
    reasoningBudget: undefined,
    showsReasoning: undefined,
  };
  const wanted = generation.reasons ?? budgetOf(generation) !== undefined;
  const budget = Math.min(Math.max(budgetOf(generation) ?? 8192, MIN_BUDGET), Math.floor(maxTokens * 0.75));
  if (!wanted || toolChoice?.mode === 'required' || (isClaude && hasPrefill) || budget < MIN_BUDGET) {
    return {
      ...plain,
      reasons: wanted ? undefined : generation.reasons,
      temperature: temperature && Math.min(temperature, 1),
      // Claude takes one of the two.
      topP: temperature !== undefined && isClaude ? undefined : generation.topP,
    };
  }
  // Thinking does not go with sampling settings.
  const thinking = { ...plain, reasons: true, temperature: undefined, topP: undefined, topK: undefined };
  if (!THINKS_ADAPTIVELY.test(model)) return { ...thinking, reasoningBudget: budget };
  const effort = effortOf(generation, ['low', 'medium', 'high', 'max']);
  return { ...thinking, effort, showsReasoning: generation.showsReasoning ?? true };
}
