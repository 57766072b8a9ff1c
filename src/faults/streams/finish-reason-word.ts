import { apisWith, mendingOf } from '../../apis/dialects';
import type { JsonObject } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../define/reply-check';
import { chunk } from '../examples/replies';
import { clientCopes, quoted } from '../support/answer';
import { mendBlocks } from './support/mend-blocks';

const SIGNS = {
  blank: ['warning', (word) => `The finish reason is ${word}, where a reply that goes on has null.`],
  foreign: ['warning', (word) => `The finish reason ${word} is another API's word, and not one of this API's.`],
} satisfies Signs;

const rule = defineReplyRule({
  id: 'respell-finish-reasons',
  title: "Give finish reasons in the API's own words",
  description:
    "Makes an empty finish reason null, and changes another API's word, such as end_turn on Chat Completions, to " +
    "this API's. A word that is not known stays.",
  apis: apisWith('foreignReasons'),
  reply: (reply) =>
    mendBlocks(reply, {
      see({ spots }) {
        for (const spot of spots) {
          if (spot.role !== 'finish' || typeof spot.value !== 'string') continue;
          const word = spot.value;
          const own = mendingOf(reply.request.api).foreignReasons?.find(([words]) => words.test(word))?.[1];
          if (own === undefined || own === word) continue;
          reply.note?.(own ? SIGNS.foreign : SIGNS.blank, quoted(word));
          spot.becomes = own;
        }
      },
    }),
});

const ending = (reason: string | null): JsonObject[] => [chunk({ content: 'Hi' }, reason)];
const stopping = (stop_reason: string): JsonObject[] => [{ type: 'message_delta', delta: { stop_reason } }];

const check = defineReplyCheck({
  id: 'finish-reason-misspelt',
  title: "A finish reason that is empty, or another API's",
  description: "A bridge passed on its upstream's word. It is noted until the client has gone on from such a reply.",
  affects: 'Strictly typed clients fail to parse it. Others take an empty one for the end, and lose what follows.',
  rule,
  run: (subject) => (clientCopes(subject) ? [] : tried(subject, rule).reports(SIGNS)),
  examples: [
    ['Empty', 'warning', ending(''), { becomes: ending(null) }],
    ["Anthropic's word", 'warning', ending('max_tokens'), { becomes: ending('length') }],
    ["Chat's word on Messages", 'warning', stopping('stop'), { api: 'anthropic', becomes: stopping('end_turn') }],
    ['A word that is new', null, ending('paused'), { becomes: null }],
  ],
});

export const finishReasonWord = faultOf(check);
