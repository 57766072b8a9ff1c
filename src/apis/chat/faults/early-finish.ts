import { defineReplyCheck, defineReplyRule, faultOf, type Signs } from '../../../faults/define/reply-check';
import { chunk, DONE } from '../../../faults/examples/replies';
import type { ReplyRewriter, RuleReply } from '../../../faults/rule';
import { type Mender, mendBlocks } from '../../../faults/streams/support/mend-blocks';
import type { JsonObject } from '../../../model/json';
import { Assembler } from '../../common/replies/assembler';
import type { Spot } from '../../common/replies/blocks';
import { chunkLike } from '../mending';

const SIGNS = {
  early: ['warning', () => 'The reply goes on after a chunk with a finish reason.'],
} satisfies Signs;

function finishingLast(reply: RuleReply): ReplyRewriter {
  const reading = new Assembler();
  let held: Spot[] = [];
  let finished: JsonObject | undefined;
  let isEarly = false;
  const mender: Mender = {
    see({ event, spots }) {
      for (const spot of spots) {
        if (spot.role === 'finish' && spot.choice.finishReason) {
          finished = event;
          held.push(spot);
        } else if (finished && !isEarly && spot.role === 'delta' && spot.value && reading.choices.size === 1) {
          isEarly = true;
          reply.note?.(SIGNS.early);
        }
      }
      if (isEarly) for (const spot of held.splice(0)) spot.becomes = null;
    },
    waits: () => held.length > 0 && reading.choices.size === 1,
    end({ before }) {
      const choices = [{ index: 0, delta: {}, finish_reason: reading.choice().finishReason }];
      if (finished && isEarly) before.push({ ...chunkLike(finished, 0, {}), choices });
      held = [];
      finished = undefined;
    },
  };
  return { ...mendBlocks(reply, mender, reading), inPlace: false };
}

const saying = (finish: string | null): JsonObject[] => ['Hel', 'lo'].map((content) => chunk({ content }, finish));

const rule = defineReplyRule({
  id: 'send-finish-last',
  title: 'Send the finish reason after the last word',
  description:
    'A chunk with a finish reason waits for the end of the stream. If more words come instead, the reason moves to ' +
    'a chunk of its own at the end.',
  apis: ['chat'],
  reply: (reply) => (reply.streamed ? finishingLast(reply) : null),
});

const check = defineReplyCheck({
  id: 'finish-reason-early',
  title: 'A finish reason before the end',
  description: 'The server gives a finish reason with every chunk, or after each block.',
  affects: 'Clients that stop reading at the finish reason lose the rest of the answer, or a call.',
  rule,
  signs: SIGNS,
  examples: [
    ['With every chunk', 'warning', [...saying('stop'), DONE], { becomes: [...saying(null), chunk({}, 'stop'), DONE] }],
    ['Only twice at the end', null, [...saying(null), chunk({}, 'stop'), chunk({}, 'stop'), DONE], { becomes: null }],
  ],
});

export const earlyFinish = faultOf(check);
