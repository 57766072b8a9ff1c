import { formatPath } from '../../model/json';
import { isIdOnly } from '../../rules/requests/drop-unstored-reasoning';
import { historyOf } from '../../rules/requests/history/entries';
import { ASK, callItem, outputItem, reasoningItem } from '../../rules/requests/history/examples';
import { defineFault, type Found, followsOwnReply, needed, RESTORE, refusing, type Seen } from './support/fault';

/** The reply's reasoning can be passed back only by an id that the server will not know. */
function unreturnable(seen: Seen): Found | null {
  const blocks = seen.subject.response?.reply.choices[0].blocks ?? [];
  const idOnly = blocks.some((block) => block.kind === 'reasoning' && block.form === 'summary' && !block.encrypted);
  const fix = idOnly ? needed(seen, 'include-encrypted-reasoning') : [];
  const message =
    'The request has store: false and does not ask for encrypted reasoning, so this reasoning cannot be passed back.';
  return fix.length ? { path: ['store'], message, fix } : null;
}

export const reasoningItemNotStored = defineFault({
  id: 'reasoning-item-not-stored',
  title: 'A reasoning item refers to something that was not stored',
  description: 'With `store: false` the server keeps nothing, so reasoning passed back by id alone cannot be found.',
  affects: 'OpenAI',
  apis: ['responses'],
  wording: /Items are not persisted|Item with id .{1,200} not found|created under a different.{0,30}resource/,
  unprompted: true,
  find(seen) {
    if (!seen.said) return unreturnable(seen);
    const item = historyOf(seen).find(isIdOnly);
    if (!item) return null;
    const asked = seen.body.store === false;
    const rules = ['include-encrypted-reasoning', 'drop-unstored-reasoning'];
    return {
      path: item.path,
      message: `The reasoning item at ${formatPath(item.path)} has an id and no encrypted content, and ${asked ? 'store is false, so the server cannot find it' : 'this server does not hold it'}.`,
      fix: [
        ...(followsOwnReply(seen) ? [RESTORE] : []),
        ...needed(seen, ...rules.map((rule) => (asked ? rule : { rule, options: { always: true } }))),
      ],
    };
  },
  examples: [
    {
      title: 'An item with only an id',
      api: 'responses',
      request: { store: false, input: [ASK, reasoningItem(), callItem('a'), outputItem('a')] },
      reply: refusing("Item with id 'rs_a' not found. Items are not persisted when `store` is set to false.", 404),
      finds: 'error',
    },
    {
      title: 'The reply that will cause it',
      api: 'responses',
      request: { store: false, input: [ASK] },
      reply: { body: { object: 'response', status: 'completed', output: [reasoningItem(), callItem('a')] } },
      finds: 'info',
    },
  ],
});
