import { isDeepStrictEqual } from 'node:util';
import { blame, choiceOf, defineConstraint, replacing } from '../../../faults/define';
import { ASK, assistant, callItem, outputItem, reasoningItem } from '../../../faults/examples/requests';
import { thoughtsIn } from '../../../faults/reasoning/thoughts';
import { formatPath } from '../../../model/json';
import type { Part } from '../../../model/prompt';
import { dropForeignReasoning, hasForeignId } from './foreign-reasoning';

const FOREIGN = 'has an id that this server did not issue';
const SHOWN = { type: 'message', role: 'user', content: [{ type: 'input_image', image_url: 'data:,' }] };

function flawOf(part: Part, earlier: Part | undefined): string | undefined {
  // A reference is nothing but its id, and reasoning that loses its id is another repair's to drop.
  if (part.kind === 'other' && part.type === 'item_reference') return undefined;
  if (part.kind === 'reasoning')
    return earlier && isDeepStrictEqual(earlier.wire, part.wire) ? 'is there twice' : undefined;
  if (earlier) return 'has the id of an earlier item';
  return hasForeignId(part) ? FOREIGN : undefined;
}

export const dropForeignItemIds = defineConstraint({
  id: 'drop-foreign-item-ids',
  title: 'Drop item ids that OpenAI did not issue',
  description:
    "Toward OpenAI: removes the `id` of a message or a call when it is not of OpenAI's form or repeats an earlier one, and a reasoning item that is there twice. A call keeps its `call_id`.",
  group: 'History',
  apis: ['responses'],
  find({ messages }) {
    const firsts = new Map<string, Part>();
    return messages
      .flatMap(({ parts }) => parts)
      .flatMap((part) => {
        if (part.itemId === undefined) return [];
        const first = firsts.get(part.itemId) ?? part;
        firsts.set(part.itemId, first);
        // The parts of one message share its id.
        const what = flawOf(part, first.path[1] === part.path[1] ? undefined : first);
        const becomes = part.kind === 'reasoning' ? [] : [{ ...part, itemId: undefined }];
        return what ? { ...replacing(what, part, ...becomes), path: part.path.slice(0, 2) } : [];
      });
  },
  finding: {
    id: 'item-id-refused',
    title: "An item's id comes from another provider, or is there twice",
    description: 'OpenAI checks the form of every item id. Gateways and other servers make up their own.',
    affects: 'OpenAI, after a session has used another provider',
    wording: /ID that begins with|Invalid 'input\[\d+\]\.id'|Duplicate item found/i,
    find(seen, rule) {
      const found = blame(seen, [rule]);
      const thought = thoughtsIn(seen.prompt.messages).find(hasForeignId);
      if (!thought) return found;
      const fix = [...(found?.fix ?? []), choiceOf(dropForeignReasoning.rule)];
      return { path: thought.path, message: `${formatPath(thought.path)} ${FOREIGN}.`, ...found, fix };
    },
    examples: {
      "A gateway's reasoning id": {
        request: { input: [ASK, reasoningItem({ id: 'item_7' }), callItem('a'), outputItem('a')] },
        refusal: "Invalid 'input[1].id': 'item_7'. Expected an ID that begins with 'rs'.",
      },
    },
  },
  examples: {
    "A gateway's ids": {
      request: { input: [ASK, assistant('Running.', { id: 'item_7' }), callItem('a', { id: 'call_a' })] },
      refusal: "Invalid 'input[1].id': 'item_7'. Expected an ID that begins with 'msg'.",
      says: `input[1] ${FOREIGN}`,
      becomes: { input: [ASK, assistant('Running.'), callItem('a')] },
    },
    'A message that begins with an image': {
      request: { input: [{ ...SHOWN, id: 'item_7' }] },
      becomes: { input: [SHOWN] },
    },
    'Reasoning that is repeated before each call': {
      request: { input: [reasoningItem(), callItem('a', { id: 'fc_a' }), reasoningItem(), callItem('b')] },
      becomes: { input: [reasoningItem(), callItem('a', { id: 'fc_a' }), callItem('b')] },
    },
  },
});
