import { z } from 'zod';
import { EFFORT_PATHS, setThinkingMode } from '../../apis/common/requests/thinking-settings';
import { asString, formatPath, type JsonObject, valueAt } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { type Edit, remove, set } from '../../wire/edit';
import { choiceOf, defineRequestRule, MODEL_APIS, type RuleRequest } from '../define';
import { ASK } from '../examples/requests';
import { outermost, pathsMatching } from '../support/fields';
import { EFFORTS, type ModelLimits, modelLimits, refusedControl } from './model-limits';
import { editPrompt } from './thoughts';

const options = z.object({
  models: z
    .array(modelLimits)
    .default([])
    .describe('For each model, its thinking mode and efforts, and the settings that it refuses.'),
});

/** Of two as near, the higher. A request that asked for reasoning keeps some if it can. */
function nearest(wanted: string, allowed: string[]): string | undefined {
  const rank = (effort: string): number => EFFORTS.indexOf(effort.toLowerCase());
  const distance = (effort: string): number =>
    effort === 'none' ? EFFORTS.length : Math.abs(rank(effort) - rank(wanted));
  return [...allowed].sort((a, b) => distance(a) - distance(b) || rank(b) - rank(a))[0];
}

function limitEffort(body: JsonObject, allowed: string[]): Edit[] {
  return EFFORT_PATHS.flatMap((path) => {
    const wanted = asString(valueAt(body, path));
    const effort = wanted && !allowed.includes(wanted.toLowerCase()) && nearest(wanted, allowed);
    return effort ? [set(path, effort)] : [];
  });
}

/** A model whose only effort is `none` must be told so, since its default is another. */
const demandNone = (body: JsonObject, allowed: string[]): Edit[] =>
  body.messages && body.reasoning_effort === undefined && allowed.join() === 'none'
    ? [set(['reasoning_effort'], 'none')]
    : [];

function freeToolChoice(prompt: Prompt): Prompt {
  if (prompt.generation.toolChoice?.mode !== 'required') return prompt;
  return { ...prompt, generation: { ...prompt.generation, toolChoice: { mode: 'auto' } } };
}

function adapt(request: RuleRequest, models: ModelLimits[]): Edit[] {
  const { body, url } = request;
  const isFor = ({ model }: ModelLimits): boolean =>
    !model ||
    (body.model ? body.model === model : [model, encodeURIComponent(model)].some((name) => url.includes(name)));
  const entries = models.filter(isFor);
  const dropped = entries.flatMap(({ drop = [] }) => drop).flatMap((field) => pathsMatching(body, field));
  const allowed = entries.findLast(({ efforts }) => efforts)?.efforts ?? [];
  const mode = entries.findLast(({ thinking }) => thinking)?.thinking;
  return outermost([
    ...(mode ? setThinkingMode(body, mode) : []),
    ...limitEffort(body, allowed),
    ...demandNone(body, allowed),
    ...(entries.some(({ forcedTools }) => forcedTools === false) ? editPrompt(request, freeToolChoice) : []),
    ...dropped.map(remove),
  ]);
}

const ADAPTIVE = { type: 'adaptive' };
const SMALL = { model: 'small', max_tokens: 6000, messages: [ASK] };

export const adaptReasoningControls = defineRequestRule({
  id: 'adapt-reasoning-controls',
  title: 'Fit reasoning and sampling settings to the model',
  description:
    'For each model: switches to the thinking mode it has, moves the effort to the nearest one it has, frees a forced tool choice, and removes the settings it refuses.',
  group: 'Request fields',
  apis: MODEL_APIS,
  safety: 'lossy',
  options,
  request: (request, { models }) => adapt(request, models),
  finding: {
    id: 'reasoning-control-refused',
    title: 'The model lacks a thinking mode, an effort or a sampling value',
    description: 'The client chose its settings for another model than the one that answers.',
    affects: 'Most servers, model by model',
    wording: /think|reasoning|effort|adaptive|temperature|top_?[pk]|penalty|Unsupported value|level/i,
    find(seen, rule) {
      const refused = refusedControl(seen);
      if (!refused) return null;
      const { path, problem, ...limits } = refused;
      const { model } = seen.prompt;
      const message = `The server refuses ${formatPath(path)}: the model${model ? ` ${model}` : ''} ${problem}.`;
      return { path, message, fix: [choiceOf([rule, { models: [{ ...(model && { model }), ...limits }] }])] };
    },
    examples: {
      'A budget on a newer model': {
        api: 'anthropic',
        request: { thinking: { type: 'enabled', budget_tokens: 2000 }, messages: [ASK] },
        refusal: '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".',
        says: 'does not take thinking of type "enabled"',
        repaired: { thinking: { type: 'adaptive' } },
      },
      'An effort that is not on the list': {
        request: { reasoning_effort: 'high', messages: [ASK] },
        refusal: '`reasoning_effort` must be one of `none` or `default`',
        says: 'only none, default',
        repaired: { reasoning_effort: 'default' },
      },
      'A temperature beside thinking': {
        api: 'anthropic',
        request: { temperature: 0, thinking: ADAPTIVE, messages: [ASK] },
        refusal: '`temperature` may only be set to 1 when thinking is enabled.',
      },
      "On Bedrock's Converse": {
        api: 'bedrock',
        request: {
          messages: [],
          inferenceConfig: { maxTokens: 6000, temperature: 0 },
          additionalModelRequestFields: { thinking: ADAPTIVE },
        },
        refusal: 'adaptive thinking is not supported on this model',
        repaired: { additionalModelRequestFields: { thinking: { type: 'enabled' } } },
      },
      'A model that cannot think': {
        api: 'ollama',
        request: { model: 'small', think: true, messages: [ASK] },
        refusal: '"small" does not support thinking',
      },
    },
  },
  examples: {
    'A model with a thinking budget and fixed sampling': {
      api: 'anthropic',
      options: { models: [{ model: 'small', thinking: 'enabled', drop: ['top_k'] }] },
      request: { ...SMALL, top_k: 40, thinking: ADAPTIVE },
      becomes: { ...SMALL, thinking: { type: 'enabled', budget_tokens: 3000 } },
      refusal: 'adaptive thinking is not supported on this model',
      says: 'small does not take thinking of type "adaptive"',
      repaired: { thinking: { type: 'enabled' } },
    },
    'An effort that the model lacks': {
      api: 'responses',
      options: { models: [{ efforts: ['low', 'medium', 'high'] }] },
      request: { reasoning: { effort: 'xhigh' } },
      becomes: { reasoning: { effort: 'high' } },
    },
    'Another model': {
      api: 'anthropic',
      options: { models: [{ model: 'small', thinking: 'off' }] },
      request: { model: 'large', thinking: ADAPTIVE },
    },
  },
});
