import { formatPath } from '../../model/json';
import { unpaired } from '../../rules/requests/drop-unpaired-reasoning';
import type { Entry } from '../../rules/requests/history/entries';
import { ASK, assistant, callItem, NEXT, outputItem, reasoningItem } from '../../rules/requests/history/examples';
import { isFilled, isReasoningItem } from '../../rules/requests/history/reasoning';
import { defineFault, followsOwnReply, RESTORE, refusing } from './support/fault';

const STRICT = { rule: 'drop-unpaired-reasoning', options: { strict: true } };

export const reasoningItemUnpaired = defineFault({
  id: 'reasoning-item-unpaired',
  title: 'A reasoning item and the item it led to were parted',
  description: 'The client filtered the history, or removed the ids of some items and not of others.',
  affects: 'OpenAI',
  apis: ['responses'],
  wording: /provided without its required/,
  unprompted: true,
  find(seen) {
    const isNamed = ({ value }: Entry): boolean => seen.said.includes(`'${value.id}' of type`);
    const plain = unpaired(seen, false);
    // Unprompted, only reasoning that the server would look up is suspect: a call may never have had any.
    const lone = plain.find((item) => isReasoningItem(item) && item.value.id && !isFilled(item.value.content));
    const wider = seen.said ? unpaired(seen, true) : [];
    const item = wider.find(isNamed) ?? lone ?? (seen.said ? (plain[0] ?? wider[0]) : undefined);
    if (!item) return null;
    const flaw = isReasoningItem(item)
      ? 'is reasoning without the item that it led to'
      : 'has an id but not the reasoning item that belongs to it';
    const drop = plain.some(({ at }) => at === item.at) ? { rule: STRICT.rule } : STRICT;
    const fix = [...(followsOwnReply(seen) ? [RESTORE] : []), drop];
    return { path: item.path, message: `${formatPath(item.path)} ${flaw}.`, fix };
  },
  examples: [
    {
      title: 'Reasoning from an interrupted turn',
      api: 'responses',
      request: { input: [ASK, reasoningItem(), NEXT] },
      reply: refusing("Item 'rs_a' of type 'reasoning' was provided without its required following item."),
      finds: 'error',
      says: 'input[1] is reasoning without',
    },
    {
      title: 'A message without its reasoning',
      api: 'responses',
      request: { input: [ASK, assistant('Done', { id: 'msg_a' }), NEXT] },
      reply: refusing("Item 'msg_a' of type 'message' was provided without its required 'reasoning' item: 'rs_a'."),
      finds: 'error',
    },
    {
      title: 'A call from a model that does not reason',
      api: 'responses',
      request: { input: [ASK, callItem('a', { id: 'fc_a' }), outputItem('a')] },
      finds: null,
    },
  ],
});
