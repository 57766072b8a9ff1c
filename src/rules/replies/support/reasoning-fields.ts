import { z } from 'zod';
import { asArray, asObject, asString, type JsonObject } from '../../../model/json';

export const reasoningField = z.enum(['reasoning_content', 'reasoning', 'reasoning_details']);
export type ReasoningField = z.infer<typeof reasoningField>;

/** Fields that hold nothing but the text. */
export const PLAIN_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text', 'thinking'];
export const THOUGHT_LISTS = ['tensorzero_extra_content', 'tensorzero_reasoning_content'];
/** Lists that also carry signatures and encrypted entries, and so are never removed. */
const LIST_FIELDS = ['reasoning_details', 'thinking_blocks', ...THOUGHT_LISTS];
export const REASONING_FIELDS = [...PLAIN_FIELDS, ...LIST_FIELDS];

function entryText(entry: JsonObject): string {
  const summaries = asArray(entry.summary).map((part) => asString(asObject(part).text) ?? '');
  return (
    [entry.text, entry.thinking, entry.summary, entry.summary_text].map(asString).find(Boolean) ?? summaries.join('')
  );
}

export function reasoningIn(delta: JsonObject, field: string): string {
  const value = delta[field];
  return Array.isArray(value) ? value.map((entry) => entryText(asObject(entry))).join('') : (asString(value) ?? '');
}

/** The first field of a delta or message that holds readable reasoning. */
export function fieldWithReasoning(delta: JsonObject): string | undefined {
  return REASONING_FIELDS.find((field) => delta[field] && reasoningIn(delta, field) !== '');
}

/** The delta, with `text` added to one of its reasoning fields. */
export function withReasoning(delta: JsonObject, field: ReasoningField | 'thinking', text: string): JsonObject {
  if (field !== 'reasoning_details') return { ...delta, [field]: (asString(delta[field]) ?? '') + text };
  return { ...delta, [field]: [{ type: 'reasoning.text', text, index: 0 }, ...asArray(delta[field])] };
}
