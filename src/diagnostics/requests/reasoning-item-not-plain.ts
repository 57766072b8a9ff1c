import { formatPath } from '../../model/json';
import { historyOf, textOf } from '../../rules/requests/history/entries';
import { ASK, callItem, outputItem, reasoningItem } from '../../rules/requests/history/examples';
import { isReasoningItem } from '../../rules/requests/history/reasoning';
import { defineFault, followsOwnReply, RESTORE, refusing } from './support/fault';

export const reasoningItemNotPlain = defineFault({
  id: 'reasoning-item-not-plain',
  title: 'A reasoning item is encrypted or empty',
  description:
    'The server reads reasoning only as plain `content`. The item comes from OpenAI, or the client emptied it.',
  affects: 'llama.cpp and vLLM',
  apis: ['responses'],
  wording: /Encrypted content is not supported(?! with this model)|item\['content'\] is (not an array|empty)/i,
  find(seen) {
    const items = historyOf(seen).filter(isReasoningItem);
    const item = items.find(({ value }) => value.encrypted_content || !textOf(value.content));
    if (!item) return null;
    const flaw = item.value.encrypted_content ? 'is encrypted' : 'has no content';
    return {
      path: item.path,
      message: `The reasoning item at ${formatPath(item.path)} ${flaw}, and this server reads only plain text there.`,
      fix: [...(followsOwnReply(seen) ? [RESTORE] : []), { rule: 'plain-reasoning-items' }],
    };
  },
  examples: [
    {
      title: 'An emptied item',
      api: 'responses',
      request: { input: [ASK, reasoningItem(), callItem('a'), outputItem('a')] },
      reply: refusing("item['content'] is not an array"),
      finds: 'error',
      says: 'has no content',
    },
  ],
});
