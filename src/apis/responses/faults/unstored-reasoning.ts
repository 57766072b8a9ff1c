import { z } from 'zod';
import {
  blame,
  defineConstraint,
  defineRequestRule,
  type Found,
  needed,
  type Rule,
  type Seen,
} from '../../../faults/define';
import { ASK, callItem, reasoningItem } from '../../../faults/examples/requests';
import { restoreIfOwn } from '../../../faults/reasoning/restore-reasoning';
import { sealOf } from '../../../faults/reasoning/seals';
import { droppingThoughts } from '../../../faults/reasoning/thoughts';
import { asArray } from '../../../model/json';
import { set } from '../../../wire/edit';

const ENCRYPTED = 'reasoning.encrypted_content';

export const NEVER_REASONS = /^(gpt-[34]|chatgpt-)/;

const options = z.object({
  always: z
    .boolean()
    .default(false)
    .describe('Also without `store: false`, for a server or account that never stores.'),
});

export const includeEncryptedReasoning = defineRequestRule({
  id: 'include-encrypted-reasoning',
  title: 'Ask for encrypted reasoning',
  description:
    'With `store: false`, OpenAI keeps nothing, so reasoning can be passed back only in encrypted form. This asks for it. It never switches `store` on.',
  group: 'Reasoning',
  apis: ['responses'],
  options,
  request({ body }, { always }) {
    const included = asArray(body.include);
    // These models refuse to be asked.
    const neverReasons = NEVER_REASONS.test(String(body.model));
    if ((body.store !== false && !always) || neverReasons || included.includes(ENCRYPTED)) return [];
    return [set(['include'], [...included, ENCRYPTED])];
  },
  examples: {
    'A request that stores nothing': { request: { store: false }, becomes: { store: false, include: [ENCRYPTED] } },
    'A model without reasoning': { request: { model: 'gpt-4.1', store: false } },
  },
});

/** The reply's reasoning can be passed back only by an id that the server will not know. */
function unreturnable(seen: Seen): Found | null {
  const blocks = seen.subject.response?.reply.choices[0].blocks ?? [];
  const idOnly = blocks.some((block) => block.kind === 'reasoning' && block.form === 'summary' && !block.encrypted);
  const fix = idOnly ? needed(seen, includeEncryptedReasoning.rule) : [];
  const message =
    'The request has store: false and does not ask for encrypted reasoning, so this reasoning cannot be passed back.';
  return fix.length ? { path: ['store'], message, fix } : null;
}

function notFound(seen: Seen, rule: Rule): Found | null {
  const asked = seen.body.store === false;
  const chosen = asked ? {} : { always: true };
  const because = `and ${asked ? 'store is false, so the server cannot find it' : 'this server does not hold it'}`;
  const found = blame(seen, [[rule, chosen]], { because, alongside: [[includeEncryptedReasoning.rule, chosen]] });
  return found && { ...found, fix: [...restoreIfOwn(seen), ...(found.fix ?? [])] };
}

export const dropUnstoredReasoning = defineConstraint({
  id: 'drop-unstored-reasoning',
  title: 'Drop reasoning that was not stored',
  description:
    'With `store: false`, removes reasoning items that have an id and no encrypted content, since OpenAI cannot look them up.',
  group: 'Reasoning',
  apis: ['responses'],
  loses: 'this reasoning',
  options,
  find: ({ messages }, { body, options: { always } }) =>
    droppingThoughts(
      always || body.store === false ? messages : [],
      (item) => Boolean(item.itemId) && !sealOf(item) && 'is reasoning with an id and no encrypted content',
    ),
  finding: {
    id: 'reasoning-item-not-stored',
    title: 'A reasoning item refers to something that was not stored',
    description: 'With `store: false` the server keeps nothing, so reasoning passed back by id alone cannot be found.',
    affects: 'OpenAI',
    wording: /Items are not persisted|Item with id .{1,200} not found|created under a different.{0,30}resource/,
    unprompted: true,
    find: (seen, rule) => (seen.said ? notFound(seen, rule) : unreturnable(seen)),
    examples: {
      'The reply that will cause it': {
        request: { store: false, input: [ASK] },
        reply: { body: { object: 'response', status: 'completed', output: [reasoningItem(), callItem('a')] } },
        finds: 'info',
      },
    },
  },
  examples: {
    'An item with only an id': {
      request: { store: false, input: [ASK, reasoningItem(), callItem('a', { id: 'fc_a' })] },
      becomes: { store: false, input: [ASK, callItem('a')] },
      refusal: "Item with id 'rs_a' not found. Items are not persisted when `store` is set to false.",
    },
    'A reference to one, which needs no type': {
      request: { store: false, input: [ASK, { id: 'rs_a' }, callItem('a')] },
      becomes: { store: false, input: [ASK, callItem('a')] },
    },
  },
});
