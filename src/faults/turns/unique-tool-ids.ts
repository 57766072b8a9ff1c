import { mayRepeatCallId } from '../../conversation/history-index';
import { defineConstraint } from '../define';
import type { Replacement } from '../rule';
import { ASK, assistant, call, result, tool } from '../support/sketch';
import { callAndResults, isPlainCall, pairingOf } from './support/pairing';

/** Takes `id`, or the first free id made from it. That depends only on earlier calls, so it never changes. */
function claim(id: string, uses: Map<string, number>): string {
  let [free, count] = [id, uses.get(id) ?? 0];
  while (uses.has(free)) free = `${id.replace(/[^\w-]/g, '_').slice(0, 34)}_${++count}`;
  uses.set(id, count).set(free, 1);
  return free;
}

const step = (id: string) => [assistant(call(id)), tool(result(id))];

export const uniqueToolIds = defineConstraint({
  id: 'unique-tool-ids',
  title: 'Make tool call ids unique',
  description:
    'Some servers count ids from zero on every turn. A call that repeats an earlier id gets a new one, and so does its result, in the history.',
  group: 'History',
  find(prompt, { api }) {
    if (!mayRepeatCallId(prompt.messages)) return [];
    const uses = new Map<string, number>();
    return pairingOf(prompt, api).links.flatMap((link) => {
      const { callId, path } = link.call;
      const id = callId !== undefined && isPlainCall(link.call) ? claim(callId, uses) : callId;
      if (id === callId) return [];
      const replacements = callAndResults(link).map((part): Replacement => [part, { ...part, callId: id }]);
      return { path, what: `repeats the id "${callId}" of an earlier call`, replacements };
    });
  },
  finding: {
    id: 'tool-id-duplicate',
    title: 'Two tool calls have the same id',
    description: 'The server counts ids from zero on every turn, or the client repeated a call in the history.',
    affects: 'Anthropic, and agents that keep calls by id',
    wording: /ids? must be unique|duplicate.{0,40}(ids?\b|tool.?call)|id.{0,40}is duplicated/i,
    unprompted: true,
  },
  examples: {
    'The same id on two turns': {
      prompt: [ASK, ...step('run:0'), ...step('run:0')],
      refusal: 'messages.3.content.0: `tool_use` ids must be unique',
      becomes: [ASK, ...step('run:0'), ...step('run_0_2')],
    },
  },
});
