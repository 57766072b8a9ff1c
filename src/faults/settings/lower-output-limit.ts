import { z } from 'zod';
import { withPlainNumbers } from '../../apis/common/replies/failure';
import { MIN_BUDGET } from '../../apis/common/requests/thinking-settings';
import type { Generation } from '../../model/prompt';
import { defineConstraint } from '../define';
import { ASK } from '../support/sketch';

const OUTPUT_LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];
const HOLDERS = ['generationConfig', 'inferenceConfig', 'options'];

/** A thinking budget must stay below the limit. */
function capped(generation: Generation, maxTokens: number): Generation {
  if ((generation.reasoningBudget ?? 0) < maxTokens) return { ...generation, maxTokens };
  if (maxTokens <= MIN_BUDGET) return { ...generation, maxTokens, reasons: undefined, reasoningBudget: undefined };
  return { ...generation, maxTokens, reasoningBudget: Math.max(MIN_BUDGET, Math.floor(maxTokens / 2)) };
}

const NAMES_LIMIT = /max(imum)?.?(completion.?|output.?|new.?)?tokens|output tokens|num_predict/i;
/** In each, the group is the most that the model allows. */
const MAXIMA = [
  /(?:range|between)\D{0,40}\d+(?:, ?| and | to )(\d+)/i,
  /\d > (\d+)|(?:at most|<=|or equal to|maximum(?: value)? (?:is|of)|model limit of|not exceed|greater than|up to)\W{0,3}(\d+)/i,
];

function maximumIn(said: string): number | undefined {
  // A limit that is only too high beside this prompt is an overflow of the context.
  if (/context (length|size)|input (length|tokens)|budget/i.test(said)) return undefined;
  const found = MAXIMA.map((pattern) => pattern.exec(said)).find(Boolean);
  const most = found ? Number(found[1] ?? found[2]) : 0;
  return most > 1 ? most - (/\(exclusive\)/.test(said) ? 1 : 0) : undefined;
}

export const lowerOutputLimit = defineConstraint({
  id: 'lower-output-limit',
  title: 'Lower the output token limit',
  description:
    'Some servers refuse an output limit above what the model can write, or one that does not fit the context beside the prompt. This caps the limit. Long replies may then be cut off.',
  group: 'Request fields',
  safety: 'lossy',
  options: z.object({ limit: z.int().positive().default(4096).describe('The most output tokens to ask for.') }),
  find({ generation: { maxTokens = 0 } }, { body, options: { limit } }) {
    if (maxTokens <= limit) return [];
    const path = [...OUTPUT_LIMIT_FIELDS, ...HOLDERS].filter((field) => body[field]).slice(0, 1);
    return [{ path, what: `asks for up to ${maxTokens} tokens`, loses: `A reply may be cut off at ${limit} tokens` }];
  },
  repair: (prompt, _, { options: { limit } }) => ({ ...prompt, generation: capped(prompt.generation, limit) }),
  finding: {
    id: 'output-limit-too-high',
    title: 'The output limit is above what the model can write',
    description: 'The client asks for as many tokens as the model that it was made for allows.',
    affects: 'DeepSeek, Qwen, older models of OpenAI and Anthropic, and gateways',
    wording: NAMES_LIMIT,
    because: 'which is more than this model allows',
    options({ said }) {
      const limit = maximumIn(withPlainNumbers(said));
      return limit ? { limit } : null;
    },
  },
  examples: {
    'A high limit': {
      prompt: { messages: [ASK], generation: { maxTokens: 32000 } },
      refusal: 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
      becomes: { messages: [ASK], generation: { maxTokens: 4096 } },
    },
    'A limit with a comma in it': {
      api: 'chat',
      options: { limit: 8192 },
      request: { max_tokens: 32000 },
      refusal: 'max_tokens must be at most 8,192',
      becomes: { max_tokens: 8192 },
      repaired: { max_tokens: 8192 },
    },
    'A thinking budget above the new limit': {
      api: 'anthropic',
      request: { max_tokens: 32000, thinking: { type: 'enabled', budget_tokens: 31999 } },
      becomes: { max_tokens: 4096, thinking: { type: 'enabled', budget_tokens: 2048 } },
    },
  },
});
