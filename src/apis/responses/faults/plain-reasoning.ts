import { type Breach, defineConstraint, replacing } from '../../../faults/define';
import { ASK, callItem, REASONING_TEXT, reasoningItem } from '../../../faults/examples/requests';
import { restoreIfOwn } from '../../../faults/reasoning/restore-reasoning';
import { thoughtsIn } from '../../../faults/reasoning/thoughts';
import { asArray, asObject } from '../../../model/json';
import type { Part } from '../../../model/prompt';

function flawOf(item: Part): Breach | [] {
  if (item.kind !== 'reasoning' || !item.text)
    return { ...replacing('is reasoning with no content', item), loses: 'this reasoning' };
  const { content, ...rest } = asObject(item.wire);
  // These servers read only the first part.
  if (!item.encrypted && item.form === 'text' && (!item.wire || asArray(content).length === 1)) return [];
  const wire = { ...rest, content: [{ type: 'reasoning_text', text: item.text }] };
  const plain: Part = { ...item, form: 'text', encrypted: undefined, wire };
  if (item.encrypted)
    return { ...replacing('is encrypted reasoning', item, plain), loses: 'the encrypted form of this reasoning' };
  const flaw = item.form === 'text' ? 'whose content is not one part' : 'with a summary and no content';
  return replacing(`is reasoning ${flaw}`, item, plain);
}

const SUMMARY = [{ type: 'summary_text', text: 'Use npm.' }];

export const plainReasoningItems = defineConstraint({
  id: 'plain-reasoning-items',
  title: 'Send reasoning items as plain text',
  description:
    'Toward llama.cpp and vLLM: removes encrypted content, uses the summary where an item has no content, and drops an item with no text at all. Not for Ollama, which reads its text from `encrypted_content`.',
  group: 'Reasoning',
  apis: ['responses'],
  safety: 'lossy',
  find: ({ messages }) => thoughtsIn(messages).flatMap(flawOf),
  finding: {
    id: 'reasoning-item-not-plain',
    title: 'A reasoning item is encrypted or empty',
    description:
      'The server reads reasoning only as plain `content`. The item comes from OpenAI, or the client emptied it.',
    affects: 'llama.cpp and vLLM',
    wording: /Encrypted content is not supported(?! with this model)|item\['content'\] is (not an array|empty)/i,
    because: 'and this server reads only plain text there',
    preferred: restoreIfOwn,
  },
  examples: {
    'An item from OpenAI': {
      request: { input: [ASK, reasoningItem({ summary: SUMMARY, encrypted_content: 'gAAAAB' }), callItem('a')] },
      becomes: { input: [ASK, reasoningItem({ summary: SUMMARY, content: REASONING_TEXT }), callItem('a')] },
      refusal: 'Encrypted content is not supported.',
    },
    'An item with no text': {
      request: { input: [ASK, reasoningItem({ content: null }), callItem('a')] },
      becomes: { input: [ASK, callItem('a')] },
      refusal: "item['content'] is not an array",
      says: 'no content',
    },
  },
});
