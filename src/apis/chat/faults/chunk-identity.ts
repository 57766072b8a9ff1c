import { defineReplyCheck, defineReplyRule, faultOf, mends, tried, whole } from '../../../faults/define/reply-check';
import { chatCall } from '../../../faults/examples/replies';
import type { Sign } from '../../../faults/rule';
import { editPayloads } from '../../../faults/streams/support/payloads';
import { clientCopes } from '../../../faults/support/answer';
import { asArray, asObject, type Json, type JsonObject } from '../../../model/json';
import { set } from '../../../wire/edit';
import { REASONING_FIELDS } from '../thoughts';

const NEW_ID: Sign = ['warning', () => 'A chunk has another `id` than the first, though all are of one reply.'];

export const wantsOneChoice = ({ messages, n }: JsonObject): boolean => Boolean(messages) && (n ?? 1) === 1;

const WORDS = ['content', ...REASONING_FIELDS];

const saying = (id: string, index = 0): JsonObject => ({ id, choices: [{ index, delta: { content: 'a' } }] });

const [a, b] = [chatCall('a', 'read', '{}'), chatCall('b', 'list', '{}')];
const finished = (message: JsonObject): JsonObject => ({ message, finish_reason: 'tool_calls' });

/** The one choice that a server has spread over several: their words and their calls, each in order. */
function joinedChoice(choices: JsonObject[]): JsonObject {
  const message: JsonObject = {};
  for (const [key, value] of choices.flatMap((choice) => Object.entries(asObject(choice.message)))) {
    const earlier = message[key];
    if (Array.isArray(earlier) && Array.isArray(value)) message[key] = [...earlier, ...value];
    else if (WORDS.includes(key) && earlier && typeof value === 'string') message[key] = earlier + value;
    else message[key] = earlier || value;
  }
  const reasons = choices.map(({ finish_reason }) => finish_reason);
  return {
    ...choices[0],
    index: 0,
    message,
    finish_reason: reasons.findLast((reason) => reason && reason !== 'stop') ?? reasons.at(-1),
  };
}

export const keepChunksTogether = defineReplyRule({
  id: 'keep-chunks-together',
  title: 'Give every chunk the id and the choice of the first',
  description:
    "For a server that makes up an id for each chunk, or counts its chunks in the choice's index when one choice was asked for. A whole reply that has a choice for each block gets one with all of them.",
  apis: ['chat'],
  reply({ request: { body }, streamed, note }) {
    const wantsOne = wantsOneChoice(body);
    if (!streamed)
      return editPayloads(({ choices }) => {
        const all = asArray(choices).map(asObject);
        return wantsOne && all.length > 1 && all.every(({ message }) => message)
          ? [set(['choices'], [joinedChoice(all)])]
          : [];
      });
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
    mends(
      'A choice for each block',
      'chat',
      whole({ choices: [{ content: 'Reading.' }, { tool_calls: [a] }, { tool_calls: [b] }].map(finished) }),
      whole({ choices: [{ ...finished({ content: 'Reading.', tool_calls: [a, b] }), index: 0 }] }),
      { request: { messages: [] } },
    ),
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
