import { asString, formatPath } from '../../model/json';
import { fingerprint } from '../../rules/requests/history/digest';
import { type Entry, historyOf } from '../../rules/requests/history/entries';
import { ASK, assistant, NEXT, REASONING_TEXT, reasoningItem } from '../../rules/requests/history/examples';
import { isFilled, isReasoningItem } from '../../rules/requests/history/reasoning';
import { defineFault, refusing } from './support/fault';

const encryptedOf = ({ value }: Entry): string => asString(value.encrypted_content) ?? '';

/** OpenAI's are Fernet tokens. */
const looksGenuine = (item: Entry): boolean => encryptedOf(item).startsWith('gAAAA');

/** The error gives an item's id, or the two ends of its content. It stops at the first, so the like of it are suspect too. */
function unverified(said: string, items: Entry[]): Entry[] {
  const [start = '', end = ''] = /encrypted content (\S+) could not/i.exec(said)?.[1]?.split(/\.{3}|…/) ?? [];
  const isQuoted = (item: Entry): boolean =>
    (!!start && encryptedOf(item).startsWith(start) && encryptedOf(item).endsWith(end)) ||
    said.includes(`item ${item.value.id} `);
  const first = items.find(isQuoted) ?? items.find((item) => !looksGenuine(item)) ?? items[0];
  return first ? items.filter((item) => !looksGenuine(item) || (looksGenuine(first) && item.at >= first.at)) : [];
}

export const reasoningItemForeign = defineFault({
  id: 'reasoning-item-foreign',
  title: 'A reasoning item comes from another provider',
  description:
    'The session moved to OpenAI from another server or account, and OpenAI takes only the reasoning it issued.',
  affects: 'OpenAI',
  apis: ['responses'],
  wording:
    /invalid_encrypted_content|encrypted.content.{0,200}could not be|decrypt.{0,40}encrypted.content|content'?: array too long/i,
  find(seen) {
    const items = historyOf(seen).filter(isReasoningItem);
    const sealed = /encrypted/i.test(seen.said) ? unverified(seen.said, items.filter(encryptedOf)) : [];
    const item = sealed[0] ?? items.find(({ value }) => isFilled(value.content));
    if (!item) return null;
    const refused = sealed.map(encryptedOf).map(fingerprint);
    const flaw = sealed.length
      ? 'encrypted content that this server cannot read'
      : 'plain text, which this server never issues';
    return {
      path: item.path,
      message: `The reasoning item at ${formatPath(item.path)} holds ${flaw}.`,
      fix: [{ rule: 'drop-foreign-reasoning', ...(refused.length > 0 && { options: { refused } }) }],
    };
  },
  examples: [
    {
      title: "A local server's reasoning",
      api: 'responses',
      request: { input: [ASK, reasoningItem({ content: REASONING_TEXT }), assistant('Done'), NEXT] },
      reply: refusing("Invalid 'input[1].content': array too long. Expected an array with maximum length 0."),
      finds: 'error',
      says: 'plain text',
    },
    {
      title: "Ollama's text in the place of encrypted content",
      api: 'responses',
      request: { input: [ASK, reasoningItem({ encrypted_content: 'Use npm.' }), assistant('Done'), NEXT] },
      reply: refusing('The encrypted content Use ...npm. could not be verified.'),
      finds: 'error',
      says: 'cannot read',
    },
  ],
});
