import { asArray, asNumber, asString, type Json, type JsonObject } from '../../../model/json';
import type { Generation } from '../../../model/prompt';
import { keyOf } from '../../../wire/changes';

export const asBoolean = (value: Json | undefined): boolean | undefined =>
  typeof value === 'boolean' ? value : undefined;

/** A string or a list of them. Nothing for an empty list. */
export function asStrings(value: Json | undefined): string[] | undefined {
  const strings = (typeof value === 'string' ? [value] : asArray(value)).filter((each) => typeof each === 'string');
  return strings.length > 0 ? strings : undefined;
}

/** The settings that an API may keep as they are in a field, and how each is read. */
const READERS = {
  // Local servers take -1 for no limit.
  maxTokens: (value: Json | undefined) => (Number(value) < 0 ? undefined : asNumber(value)),
  temperature: asNumber,
  topP: asNumber,
  topK: asNumber,
  presencePenalty: asNumber,
  frequencyPenalty: asNumber,
  seed: asNumber,
  choices: asNumber,
  stop: asStrings,
  parallelCalls: asBoolean,
  effort: asString,
  cacheKey: asString,
};

/** An API's name for each such setting that it has. */
export type Fields = Partial<Record<keyof typeof READERS, string>>;

const listed = (fields: Fields) => Object.entries(fields) as [keyof Fields, string][];

export const readFields = (holder: JsonObject, fields: Fields): Generation =>
  Object.fromEntries(listed(fields).map(([name, field]) => [name, READERS[name](holder[keyOf(holder, field)])]));

export const writeFields = (generation: Generation, fields: Fields): JsonObject =>
  Object.fromEntries(listed(fields).map(([name, field]) => [field, generation[name]]));

/** No API says how many tokens an effort stands for, so this is our own scale. */
const BUDGETS: [effort: string, tokens: number][] = [
  ['minimal', 1024],
  ['low', 2048],
  ['medium', 8192],
  ['high', 16384],
  ['xhigh', 24576],
  ['max', 30000],
];

/** The budget that was asked for, or that the effort stands for. */
export const budgetOf = ({ reasoningBudget, effort }: Generation): number | undefined =>
  reasoningBudget ?? BUDGETS.find(([name]) => name === effort)?.[1];

/** The nearest of `levels` to the effort or the budget that was asked for. */
export function effortOf(generation: Generation, levels = ['low', 'medium', 'high']): string | undefined {
  const budget = budgetOf({ effort: generation.effort }) ?? generation.reasoningBudget;
  if (budget === undefined) return undefined;
  const offered = BUDGETS.filter(([name]) => levels.includes(name));
  return (offered.find(([, tokens]) => tokens >= budget) ?? offered.at(-1))?.[0];
}
