import { formatPath } from '../../model/json';
import { historyOf } from '../../rules/requests/history/entries';
import { ASK, assistant, callItem, NEXT, outputItem, reasoningItem } from '../../rules/requests/history/examples';
import { hasForeignId } from '../../rules/requests/history/issuers';
import { isReasoningItem } from '../../rules/requests/history/reasoning';
import { defineFault, firstEdited, needed, refusing } from './support/fault';

export const itemIdRefused = defineFault({
  id: 'item-id-refused',
  title: "An item's id comes from another provider, or is there twice",
  description: 'OpenAI checks the form of every item id. Gateways and other servers make up their own.',
  affects: 'OpenAI, after a session has used another provider',
  apis: ['responses'],
  wording: /ID that begins with|Invalid 'input\[\d+\]\.id'|Duplicate item found/i,
  find(seen) {
    const thought = historyOf(seen).find((item) => isReasoningItem(item) && hasForeignId(item));
    const path = firstEdited(seen, 'drop-foreign-item-ids')?.slice(0, 2) ?? thought?.path;
    if (!path) return null;
    const flaw = /Duplicate/i.test(seen.said) ? 'the id of an earlier item' : 'an id that this server did not issue';
    const fix = [...needed(seen, 'drop-foreign-item-ids'), ...(thought ? [{ rule: 'drop-foreign-reasoning' }] : [])];
    return { path, message: `${formatPath(path)} has ${flaw}.`, fix };
  },
  examples: [
    {
      title: "A gateway's message id",
      api: 'responses',
      request: { input: [ASK, assistant('Done', { id: 'item_7' }), NEXT] },
      reply: refusing("Invalid 'input[1].id': 'item_7'. Expected an ID that begins with 'msg'."),
      finds: 'error',
      says: 'input[1] has an id that this server did not issue',
    },
    {
      title: "A gateway's reasoning id",
      api: 'responses',
      request: { input: [ASK, reasoningItem({ id: 'item_7' }), callItem('a'), outputItem('a')] },
      reply: refusing("Invalid 'input[1].id': 'item_7'. Expected an ID that begins with 'rs'."),
      finds: 'error',
    },
  ],
});
