import { defineConstraint, type Seen } from '../../../faults/define';
import { ASK, callItem, REASONING_TEXT, reasoningItem } from '../../../faults/examples/requests';
import { foreignTest, refusedOption, sealOf, sealsRefused, suspectsAmong } from '../../../faults/reasoning/seals';
import { droppingThoughts, thoughtsIn } from '../../../faults/reasoning/thoughts';
import { asArray, asObject } from '../../../model/json';
import type { Part } from '../../../model/prompt';

const ID_PREFIXES = new Map([
  ['reasoning', 'rs'],
  ['function_call', 'fc'],
  ['custom_tool_call', 'ctc'],
]);

/** Whether a part's item has an id of a form that OpenAI refuses. */
export function hasForeignId({ itemId, kind, path, sources: [source = ''] }: Part): boolean {
  const prefix =
    kind === 'text' || (kind === 'other' && path[2] === 'content') ? 'msg' : (ID_PREFIXES.get(source) ?? '');
  return itemId !== undefined && !(/^[\w-]{1,64}$/.test(itemId) && itemId.startsWith(prefix));
}

/** OpenAI's are Fernet tokens. */
const GENUINE = /^gAAAA/;

/** The error gives an item's id, or the two ends of its content. */
function unverified({ said, prompt }: Seen): Part[] {
  const items = /encrypted/i.test(said) ? thoughtsIn(prompt.messages).filter(sealOf) : [];
  const [start = '', end = ''] = /encrypted content (\S+) could not/i.exec(said)?.[1]?.split(/\.{3}|…/) ?? [];
  const isQuoted = (item: Part): boolean =>
    (start !== '' && sealOf(item).startsWith(start) && sealOf(item).endsWith(end)) ||
    said.includes(`item ${item.itemId} `);
  return suspectsAmong(items, items.filter(isQuoted), GENUINE);
}

export const dropForeignReasoning = defineConstraint({
  id: 'drop-foreign-reasoning',
  title: 'Drop reasoning that OpenAI did not issue',
  description:
    'Toward OpenAI, after a session has used another provider: removes reasoning items that hold plain text, or have an id or encrypted content from another server.',
  group: 'Reasoning',
  apis: ['responses'],
  loses: 'this reasoning',
  recalls: true,
  options: refusedOption,
  find({ messages }, context) {
    const isForeign = foreignTest(context);
    return droppingThoughts(messages, (item) => {
      if (isForeign(item)) return 'is reasoning with encrypted content that this server cannot read';
      if (asArray(asObject(item.wire).content).length > 0 || (item.kind === 'reasoning' && item.form === 'text'))
        return 'is reasoning in plain text, which OpenAI never issues';
      return hasForeignId(item) && 'is reasoning with an id that OpenAI did not issue';
    });
  },
  finding: {
    id: 'reasoning-item-foreign',
    title: 'A reasoning item comes from another provider',
    description:
      'The session moved to OpenAI from another server or account, and OpenAI takes only the reasoning it issued.',
    affects: 'OpenAI',
    wording:
      /invalid_encrypted_content|encrypted.content.{0,200}could not be|decrypt.{0,40}encrypted.content|content'?: array too long/i,
    options: (seen) => sealsRefused(unverified(seen)),
  },
  examples: {
    "A local server's reasoning": {
      request: { input: [ASK, reasoningItem({ content: REASONING_TEXT }), callItem('a', { id: 'fc_a' })] },
      becomes: { input: [ASK, callItem('a')] },
      refusal: "Invalid 'input[1].content': array too long. Expected an array with maximum length 0.",
      says: 'plain text',
    },
    "Ollama's text in the place of encrypted content": {
      options: sealsRefused([{ kind: 'reasoning', form: 'encrypted', text: '', encrypted: 'Use npm.', sources: [] }]),
      request: { input: [ASK, reasoningItem({ encrypted_content: 'Use npm.' }), callItem('a')] },
      becomes: { input: [ASK, callItem('a')] },
      refusal: 'The encrypted content Use ...npm. could not be verified.',
      says: 'cannot read',
    },
    "OpenAI's own": { request: { input: [ASK, reasoningItem({ encrypted_content: 'gAAAAB' }), callItem('a')] } },
  },
});
