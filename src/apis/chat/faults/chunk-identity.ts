import { defineReplyCheck, defineReplyRule, faultOf, mends, tried } from '../../../faults/define/reply-check';
import type { Sign } from '../../../faults/rule';
import { editPayloads } from '../../../faults/streams/support/payloads';
import { clientCopes } from '../../../faults/support/answer';
import { asArray, asObject, type Json, type JsonObject } from '../../../model/json';
import { set } from '../../../wire/edit';

const NEW_ID: Sign = ['warning', () => 'A chunk has another `id` than the first, though all are of one reply.'];

export const wantsOneChoice = ({ messages, n }: JsonObject): boolean => Boolean(messages) && (n ?? 1) === 1;

const saying = (id: string, index = 0): JsonObject => ({ id, choices: [{ index, delta: { content: 'a' } }] });

export const keepChunksTogether = defineReplyRule({
  id: 'keep-chunks-together',
  title: 'Give every chunk the id and the choice of the first',
  description:
    "For a server that makes up an id for each chunk, or counts its chunks in the choice's index when one choice was asked for.",
  apis: ['chat'],
  reply({ request: { body }, streamed, note }) {
    if (!streamed) return null;
    const wantsOne = wantsOneChoice(body);
    let first: Json | undefined;
    return editPayloads(({ id, choices }) => {
      const [choice, another] = asArray(choices);
      const edits = wantsOne && !another && asObject(choice).index ? [set(['choices', 0, 'index'], 0)] : [];
      first ||= choice && id;
      if (!id || !first || id === first) return edits;
      if (choice) note?.(NEW_ID);
      return [...edits, set(['id'], first)];
    });
  },
  examples: [
    mends('An index that counts', 'chat', [saying('a'), saying('a', 1)], [saying('a'), saying('a')], {
      request: { messages: [] },
    }),
  ],
});

const check = defineReplyCheck({
  id: 'chunk-id-changes',
  title: 'Chunks with different ids',
  description: 'All chunks of a reply must have one id. It is noted until the client has gone on from such a reply.',
  affects: 'openai-go drops every chunk after the first, and clients that gather by id show a message for each.',
  rule: keepChunksTogether,
  run: (subject) => (clientCopes(subject) ? [] : tried(subject, keepChunksTogether).reports({ NEW_ID })),
  examples: [
    ['A new id', 'warning', [saying('a'), saying('b')], { becomes: [saying('a'), saying('a')] }],
    ['A first chunk without one', null, [saying(''), saying('a')], { becomes: null }],
  ],
});

export const chunkIdentity = faultOf(check);
