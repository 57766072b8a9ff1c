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
import { field } from './parts';

const FIELDS: Fields = {
  maxTokens: 'maxOutputTokens',
  temperature: 'temperature',
  topP: 'topP',
  topK: 'topK',
  presencePenalty: 'presencePenalty',
  frequencyPenalty: 'frequencyPenalty',
  seed: 'seed',
  choices: 'candidateCount',
  stop: 'stopSequences',
};

const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' } as const;
/** The budgets that leave it to the model, and that switch thinking off. */
const [DYNAMIC, OFF] = [-1, 0];

const inner = (holder: JsonObject, name: string): JsonObject => asObject(field(holder, name));

function readToolChoice(config: JsonObject): Generation['toolChoice'] {
  const said = asString(config.mode)?.toUpperCase().replace('VALIDATED', 'AUTO');
  const mode = (['auto', 'none', 'required'] as const).find((each) => MODES[each] === said);
  return mode && defined({ mode, names: asStrings(field(config, 'allowedFunctionNames')) });
}

export function readGeminiGeneration(body: JsonObject): Generation {
  const config = inner(body, 'generationConfig');
  const thinking = inner(config, 'thinkingConfig');
  const budget = asNumber(field(thinking, 'thinkingBudget'));
  const schema = field(config, 'responseJsonSchema') ?? field(config, 'responseSchema');
  return defined({
    ...readFields(config, FIELDS),
    toolChoice: readToolChoice(inner(inner(body, 'toolConfig'), 'functionCallingConfig')),
    reasons: budget === undefined ? undefined : budget !== OFF,
    reasoningBudget: budget !== undefined && budget > 0 ? budget : undefined,
    effort: asString(field(thinking, 'thinkingLevel'))?.toLowerCase(),
    showsReasoning: asBoolean(field(thinking, 'includeThoughts')),
    output: field(config, 'responseMimeType') === 'application/json' ? defined({ schema }) : undefined,
  });
}

export function writeGeminiGeneration(generation: Generation, sent: JsonObject): JsonObject {
  const { toolChoice, reasons, reasoningBudget, effort, showsReasoning, output } = generation;
  const schemaField = field(inner(sent, 'generationConfig'), 'responseSchema')
    ? 'responseSchema'
    : 'responseJsonSchema';
  const mode = toolChoice && (toolChoice.mode === 'auto' && toolChoice.names ? 'VALIDATED' : MODES[toolChoice.mode]);
  return {
    generationConfig: group({
      ...writeFields(generation, FIELDS),
      responseMimeType: output && 'application/json',
      [schemaField]: output?.schema,
      thinkingConfig: group({
        thinkingBudget: reasons === false ? OFF : (reasoningBudget ?? (reasons && !effort ? DYNAMIC : undefined)),
        thinkingLevel: effort,
        includeThoughts: showsReasoning,
      }),
    }),
    toolConfig: group({ functionCallingConfig: group({ mode, allowedFunctionNames: toolChoice?.names }) }),
  };
}

/** From the third generation on, models take a level in place of a budget, and want their calls signed. */
export const isGemini3 = (model: string | null): boolean => /gemini-([3-9]|\d\d)/.test(model ?? '');

/** The budgets that every model of the second generation takes. */
const [LEAST_BUDGET, MOST_BUDGET] = [512, 24_576];

/** Settings from another API. A request may have a level or a budget, but not both. */
export function fitGeneration(asked: Generation, model: string | null): Generation {
  // A Pro model cannot stop thinking, so it thinks as little as it can.
  const mustThink = asked.reasons === false && /gemini-[\d.]+-pro/.test(model ?? '');
  const least = { reasons: true, effort: undefined, reasoningBudget: LEAST_BUDGET, showsReasoning: false };
  const generation = mustThink ? { ...asked, ...least } : asked;
  const budget = generation.reasons === false ? undefined : budgetOf(generation);
  const reasons = generation.reasons ?? (budget ? true : undefined);
  return {
    ...generation,
    reasons,
    effort: budget && isGemini3(model) ? effortOf(generation) : undefined,
    reasoningBudget: budget && !isGemini3(model) ? Math.min(budget, MOST_BUDGET) : undefined,
    showsReasoning: reasons ? (generation.showsReasoning ?? true) : undefined,
  };
}
