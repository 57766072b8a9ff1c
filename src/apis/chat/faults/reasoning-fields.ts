import { z } from 'zod';
import { reasoningCarriers } from '../../../conversation/history-index';
import type { Subject } from '../../../model/decoded';
import { asString, type JsonObject } from '../../../model/json';
import { REASONING_FIELDS, thoughtsIn } from '../thoughts';

export const reasoningField = z.enum(['reasoning_content', 'reasoning', 'reasoning_details']);
export type ReasoningField = z.infer<typeof reasoningField>;

/** The reasoning text of a delta or message in one field, which holds either a string or a list of entries. */
export function reasoningIn(delta: JsonObject, field: string): string {
  const thoughts = Array.isArray(delta[field]) ? thoughtsIn(delta, false).filter(({ source }) => source === field) : [];
  return asString(delta[field]) ?? thoughts.map(({ text }) => text).join('');
}

/** The first field of a delta or message that holds readable reasoning. */
export function fieldWithReasoning(delta: JsonObject): string | undefined {
  return (
    REASONING_FIELDS.find((field) => asString(delta[field])) ??
    thoughtsIn(delta, false).find(({ text }) => text)?.source
  );
}

/** The fields in which the client passes reasoning back, and which it must therefore read. */
export function fieldsOfClient({ api, sent }: Subject): string[] {
  const carriers = reasoningCarriers((api === 'chat' && sent.prompt?.messages) || []);
  const parts = [...carriers.values()].flatMap((message) => message.parts);
  return [...new Set(parts.flatMap((part) => (part.kind === 'reasoning' ? part.sources : [])))];
}

/** The field that rules should write for this client, if its history shows one. */
export function targetOfClient(subject: Subject): ReasoningField | undefined {
  const used = fieldsOfClient(subject);
  return reasoningField.options.find((field) => used.includes(field));
}

/** The option that aims a rule at the field that this client reads, where that is not the default. */
export function towardClient(subject: Subject): JsonObject {
  const to = targetOfClient(subject);
  return to && to !== 'reasoning_content' ? { to } : {};
}
