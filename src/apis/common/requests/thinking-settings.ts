// Where the APIs, and the gateways that mix them, keep the settings for reasoning and sampling.
import { asArray, asNumber, asObject, asString, type JsonObject, type JsonPath, valueAt } from '../../../model/json';
import { camelCase } from '../../../wire/changes';
import { type Edit, remove, set } from '../../../wire/edit';

export const EFFORT_PATHS: JsonPath[] = [
  ['reasoning_effort'],
  ['reasoning', 'effort'],
  ['output_config', 'effort'],
  ['think'],
  ['generationConfig', 'thinkingConfig', 'thinkingLevel'],
  ['request', 'generationConfig', 'thinkingConfig', 'thinkingLevel'],
];

/** The fields, besides Claude's `thinking`, that ask a model to think. */
export const THINKING_SWITCHES = [
  'think',
  'reasoning_effort',
  'reasoning',
  'generationConfig.thinkingConfig',
  'request.generationConfig.thinkingConfig',
];

/** Where a sampling setting such as `top_p` may stand: at the top, or as Gemini and Bedrock nest it. */
export const samplingFields = (name: string): string[] => [
  name,
  ...['generationConfig', 'request.generationConfig', 'inferenceConfig'].map(
    (holder) => `${holder}.${camelCase(name)}`,
  ),
];

/** Bedrock's Converse keeps Claude's own settings apart. */
export const thinkingPath = (body: JsonObject): JsonPath =>
  body.additionalModelRequestFields ? ['additionalModelRequestFields', 'thinking'] : ['thinking'];

/** `enabled`, which has a budget, `adaptive` or `disabled`. */
export const thinkingMode = (body: JsonObject): string | undefined =>
  asString(valueAt(body, [...thinkingPath(body), 'type']));

/** Turns Claude's thinking off, with the context edit that is refused without it. */
export function thinkingOff(body: JsonObject): Edit[] {
  const edits = asArray(asObject(body.context_management).edits);
  const kept = edits.filter((edit) => !asString(asObject(edit).type)?.startsWith('clear_thinking'));
  return [
    ...(valueAt(body, thinkingPath(body)) === undefined ? [] : [remove(thinkingPath(body))]),
    ...(kept.length < edits.length ? [set(['context_management', 'edits'], kept)] : []),
  ];
}

/** Anthropic's least. */
export const MIN_BUDGET = 1024;

/** Moves a request that thinks to this mode, with a budget that fits under its output limit. */
export function setThinkingMode(body: JsonObject, mode: 'enabled' | 'adaptive' | 'off'): Edit[] {
  const path = thinkingPath(body);
  if (valueAt(body, path) === undefined) return [];
  if (mode === 'off') return thinkingOff(body);
  const { type, budget_tokens, ...rest } = asObject(valueAt(body, path));
  if (type !== 'enabled' && type !== 'adaptive') return [];
  if (mode === 'adaptive') return type === mode && !budget_tokens ? [] : [set(path, { type: mode, ...rest })];
  const limit = asNumber(body.max_tokens ?? asObject(body.inferenceConfig).maxTokens) ?? Number.POSITIVE_INFINITY;
  const budget = asNumber(budget_tokens) ?? 0;
  if (type === mode && budget >= MIN_BUDGET && budget < limit) return [];
  if (limit <= MIN_BUDGET) return thinkingOff(body);
  const half = Number.isFinite(limit) && (!budget || budget >= limit) ? Math.floor(limit / 2) : 0;
  return [set(path, { type: mode, budget_tokens: Math.max(MIN_BUDGET, half), ...rest })];
}
