import { defineReplyRule, mends } from '../../../faults/define/reply-check';
import { editPayloads } from '../../../faults/streams/support/payloads';
import { asArray, asObject, type JsonObject } from '../../../model/json';
import { set } from '../../../wire/edit';

const numbered = (...indexes: number[]): JsonObject[] =>
  indexes.map((index) => ({ choices: [{ index, delta: { content: 'a' } }] }));

export const mergeChoices = defineReplyRule({
  id: 'merge-streamed-choices',
  title: 'Stream one choice when one was asked for',
  description: "For a server that counts its chunks or its blocks in the choice's index. Every chunk gets the index 0.",
  apis: ['chat'],
  reply({ request: { body }, streamed }) {
    if (!streamed || !body.messages || (body.n ?? 1) !== 1) return null;
    return editPayloads(({ choices }) =>
      asArray(choices).length === 1 && asObject(asArray(choices)[0]).index ? [set(['choices', 0, 'index'], 0)] : [],
    );
  },
  examples: [mends('An index that counts', 'chat', numbered(0, 1), numbered(0, 0), { request: { messages: [] } })],
});
