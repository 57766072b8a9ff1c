import { z } from 'zod';
import {
  type Breach,
  breachesOf,
  choiceOf,
  defineConstraint,
  type Found,
  type Repair,
  type Rule,
  replacing,
  type Seen,
} from '../../../faults/define';
import { ASK, assistant, callItem, NEXT, outputItem, reasoningItem } from '../../../faults/examples/requests';
import { restoreIfOwn } from '../../../faults/reasoning/restore-reasoning';
import { isThought } from '../../../faults/reasoning/thoughts';
import { formatPath } from '../../../model/json';
import type { Message, Part, Prompt } from '../../../model/prompt';
import { NEVER_REASONS } from './unstored-reasoning';

const options = z.object({
  strict: z
    .boolean()
    .default(false)
    .describe(
      'Also drop reasoning whose next item has lost its id, and the id of every call or message that has no reasoning.',
    ),
});

type Unpaired = Breach & { part: Part };

/** An item that we do not know may be the model's, and so what its reasoning led to. */
const isUnknownItem = (part: Part | undefined): boolean => part?.kind === 'other' && part.path.length === 2;

/** Reasoning without the item that it led to, and items that keep an id without their reasoning. */
function unpairedIn({ parts }: Message, [before, after]: (Message | undefined)[], strict: boolean): Unpaired[] {
  function isLone(item: Part, at: number): boolean {
    const follower = parts.find((later, place) => place > at && !isThought(later));
    if (!follower) return !isUnknownItem(after?.parts[0]);
    return strict && Boolean(item.itemId) && !follower.itemId;
  }
  let isLed = isUnknownItem(before?.parts.at(-1));
  return parts.flatMap((part, at): Unpaired | [] => {
    if (isThought(part)) {
      if (isLone(part, at))
        return { ...replacing('is reasoning without the item that it led to', part), part, loses: 'this reasoning' };
      isLed ||= !strict || Boolean(part.itemId);
      return [];
    }
    const isBound = (part.kind === 'tool_call' && part.callId) || (strict && part.kind === 'text');
    if (isLed || !isBound || !part.itemId) return [];
    const what = 'has an id but not the reasoning item that belongs to it';
    return { ...replacing(what, part, { ...part, itemId: undefined }), part, path: part.path.slice(0, 2) };
  });
}

/** A model need not reason before each call. So a call is suspect only until the client shows that it keeps reasoning. */
function unpaired({ messages, model, generation }: Prompt, strict: boolean): Unpaired[] {
  let isTrusted = generation.reasons === false || NEVER_REASONS.test(model ?? '');
  return messages.flatMap((message, at) => {
    if (message.role !== 'assistant') return [];
    const found = unpairedIn(message, [messages[at - 1], messages[at + 1]], strict);
    isTrusted ||= found.length === 0 && message.parts.some((part) => isThought(part) && part.itemId);
    return isTrusted && !strict ? found.filter(({ part }) => isThought(part)) : found;
  });
}

function findUnpaired(seen: Seen, rule: Rule): Found | null {
  const strict: Repair = [rule, { strict: true }];
  const plain = breachesOf(seen, rule) as Unpaired[];
  const wider = seen.said ? (breachesOf(seen, strict) as Unpaired[]) : [];
  // Unprompted, only reasoning that the server would look up is suspect: a call may never have had any.
  const lone = plain.find(({ part }) => isThought(part) && part.itemId && !('form' in part && part.form === 'text'));
  const named = wider.find(({ part }) => seen.said.includes(`'${part.itemId}' of type`));
  const breach = named ?? lone ?? (seen.said ? (plain[0] ?? wider[0]) : undefined);
  if (!breach) return null;
  const { path, what } = breach;
  const drop = choiceOf(plain.some(({ part }) => part === breach.part) ? rule : strict);
  return { path, message: `${formatPath(path)} ${what}.`, fix: [...restoreIfOwn(seen), drop] };
}

const CALL = callItem('a', { id: 'fc_a' });

export const dropUnpairedReasoning = defineConstraint({
  id: 'drop-unpaired-reasoning',
  title: 'Drop half of a reasoning pair',
  description:
    'OpenAI wants a reasoning item and the item it led to together. This drops a reasoning item that is alone, and the item id of a call that may have lost its reasoning, which keeps its `call_id`.',
  group: 'Reasoning',
  apis: ['responses'],
  safety: 'lossy',
  options,
  find: (prompt, { options: { strict } }) => unpaired(prompt, strict),
  finding: {
    id: 'reasoning-item-unpaired',
    title: 'A reasoning item and the item it led to were parted',
    description: 'The client filtered the history, or removed the ids of some items and not of others.',
    affects: 'OpenAI',
    wording: /provided without its required/,
    unprompted: true,
    local: true,
    find: findUnpaired,
    examples: {
      'A message without its reasoning': {
        request: { input: [ASK, assistant('Done', { id: 'msg_a' }), NEXT] },
        refusal: "Item 'msg_a' of type 'message' was provided without its required 'reasoning' item: 'rs_a'.",
      },
      'A call from a model that does not reason': { request: { input: [ASK, CALL, outputItem('a')] } },
    },
  },
  examples: {
    'Reasoning that leads to nothing, and a call without its reasoning': {
      request: { input: [ASK, reasoningItem(), NEXT, CALL] },
      becomes: { input: [ASK, NEXT, callItem('a')] },
      refusal: "Item 'rs_a' of type 'reasoning' was provided without its required following item.",
      says: 'input[1] is reasoning without',
    },
    'A whole pair': { request: { input: [ASK, reasoningItem(), CALL] } },
    'Reasoning before an item of a new kind': {
      request: { input: [ASK, reasoningItem(), { type: 'plan', id: 'pl_a' }, CALL] },
    },
    'Reasoning before a reference with no type': { request: { input: [ASK, reasoningItem(), { id: 'msg_a' }, NEXT] } },
  },
});
