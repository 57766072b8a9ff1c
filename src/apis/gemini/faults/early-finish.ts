import { defineReplyCheck, defineReplyRule, faultOf } from '../../../faults/define/reply-check';
import type { ReplyRewriter, RuleReply, Sign } from '../../../faults/rule';
import { mendEvents } from '../../../faults/streams/support/mend-blocks';
import { asArray, asObject, type JsonObject, withValue } from '../../../model/json';
import type { Step } from '../../common/replies/mending';

const EARLY: Sign = ['warning', () => 'The reply goes on after a chunk with the `finishReason` STOP.'];

/** Several candidates finish each in its own time, so only a lone one is looked at. */
function loneCandidate({ candidates }: JsonObject): JsonObject {
  const [only, another] = asArray(candidates).map(asObject);
  return only && !another && !only.index ? only : {};
}

const says = ({ content }: JsonObject): boolean =>
  asArray(asObject(content).parts).some((part) => asObject(part).text || asObject(part).functionCall);

function holding({ note }: RuleReply): ReplyRewriter {
  const held: Step[] = [];
  return mendEvents({
    see(step) {
      const candidate = loneCandidate(step.event);
      for (const early of says(candidate) ? held.splice(0) : []) {
        note?.(EARLY);
        early.json = withValue(early.event, ['candidates', 0], {
          ...loneCandidate(early.event),
          finishReason: undefined,
        });
      }
      if (candidate.finishReason === 'STOP') held.push(step);
    },
    waits: () => held.length > 0,
    end: () => held.splice(0),
  });
}

const saying = (text: string, finishReason?: string): JsonObject => ({
  candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason }],
});

const rule = defineReplyRule({
  id: 'finish-gemini-last',
  title: 'Send STOP only behind the last words',
  description:
    'A chunk with the finish reason STOP waits for the end of the stream. If more words come, it loses the reason.',
  apis: ['gemini'],
  reply: (reply) => (reply.streamed ? holding(reply) : null),
});

const check = defineReplyCheck({
  id: 'gemini-finish-early',
  title: 'A Gemini stream that goes on after STOP',
  description: 'Some gateways give a finish reason with an empty first chunk, or with every chunk.',
  affects: 'Clients that stop reading at a finish reason lose the rest.',
  rule,
  signs: { EARLY },
  examples: [
    [
      'Before the text',
      'warning',
      [saying('', 'STOP'), saying('Hi', 'STOP')],
      { becomes: [saying(''), saying('Hi', 'STOP')] },
    ],
    ['Twice at the end', null, [saying('Hi', 'STOP'), saying('', 'STOP')], { becomes: null }],
  ],
});

export const geminiEarlyFinish = faultOf(check);
