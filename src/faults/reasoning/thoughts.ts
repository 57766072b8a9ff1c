// What the faults of reasoning in a history share.
import { editRequest, readPrompt } from '../../apis';
import type { Content } from '../../model/block';
import { type Message, NEW, type Part, type Prompt } from '../../model/prompt';
import type { Edit } from '../../wire/edit';
import type { Breach, Replacement, RuleRequest } from '../rule';

/** Reasoning, or a reference to a reasoning item that the server holds. */
export const isThought = (part: Content): boolean =>
  part.kind === 'reasoning' || (part.kind === 'other' && part.itemId?.startsWith('rs_') === true);

/** The reasoning of these messages. A placeholder that another repair has just put in is none. */
export function thoughtsIn(messages: readonly Message[]): Part[] {
  const thoughts: Part[] = [];
  for (const { parts } of messages) {
    for (const part of parts) if (isThought(part) && part.path !== NEW) thoughts.push(part);
  }
  return thoughts;
}

/** Drops each thought that has a flaw. What it led to loses its item id, which OpenAI refuses without the reasoning. */
export function droppingThoughts(messages: readonly Message[], flawOf: (thought: Part) => string | false): Breach[] {
  const breaches: Breach[] = [];
  for (const { parts } of messages) {
    let replacements: Replacement[] | undefined;
    for (const part of parts) {
      if (isThought(part)) {
        const what = part.path !== NEW && flawOf(part);
        replacements = what ? [[part]] : undefined;
        if (what) breaches.push({ path: part.path, what, replacements });
      } else if (part.itemId && (part.kind === 'text' || (part.kind === 'tool_call' && part.callId)))
        replacements?.push([part, { ...part, itemId: undefined }]);
    }
  }
  return breaches;
}

/** For a rule that changes the Prompt once, and is no constraint that has to go on holding. */
export function editPrompt(request: RuleRequest, change: (prompt: Prompt) => Prompt): Edit[] {
  const before = readPrompt(request.api, request.body, request.url);
  return before ? editRequest(request, before, change(before)) : [];
}
