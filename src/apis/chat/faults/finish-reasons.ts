import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../../../faults/define/reply-check';
import { chunk } from '../../../faults/examples/replies';
import type { ReplyRewriter, RuleReply } from '../../../faults/rule';
import { type Mender, mendBlocks } from '../../../faults/streams/support/mend-blocks';
import { clientCopes } from '../../../faults/support/answer';
import type { JsonObject } from '../../../model/json';
import { Assembler } from '../../common/replies/assembler';
import type { Spot } from '../../common/replies/blocks';
import { errorIn } from '../../common/replies/errors';
import { chunkLike } from '../mending';

const SIGNS = {
  early: ['warning', () => 'The reply goes on after a chunk with a finish reason.'],
} satisfies Signs;

const SPELLING = {
  misspelt: ['warning', (word) => `The finish reason is "${word}", which is not one of this API's words or null.`],
} satisfies Signs;

/** What servers send, and what clients know in its place. A word that is not here stays. */
const WORDS: [RegExp, string | null][] = [
  [/^(null)?$/, null],
  [/^(stop|end_turn|stop_sequence|eos(_token)?|completed?)$/i, 'stop'],
  [/^tool[_-](use|calls?)$/i, 'tool_calls'],
  [/^(length|max_(output_)?tokens)$/i, 'length'],
];

function respelt(word: string | null): string | null {
  const known = WORDS.find(([words]) => words.test(word ?? ''));
  return known ? known[1] : word;
}

function finishing(reply: RuleReply): ReplyRewriter {
  const reading = new Assembler();
  const held: Spot[] = [];
  let finished: JsonObject | undefined;
  let isEarly = false;
  let wordsCameLast = false;
  let hasFailed = false;

  function see(event: JsonObject, spot: Spot): void {
    if (spot.role === 'finish' && typeof spot.value === 'string') {
      spot.becomes = respelt(spot.value);
      if (spot.becomes !== spot.value) reply.note?.(SPELLING.misspelt, spot.value);
      if (!spot.becomes || !reply.streamed) return;
      finished = event;
      wordsCameLast = false;
      held.push(spot);
    } else if (finished && spot.role === 'delta' && spot.value && reading.choices.size === 1) {
      if (!isEarly) reply.note?.(SIGNS.early);
      isEarly = true;
      wordsCameLast = true;
    }
  }

  const mender: Mender = {
    see({ event, spots }) {
      hasFailed ||= errorIn(event) !== null;
      for (const spot of spots) see(event, spot);
      if (isEarly) for (const spot of held.splice(0)) spot.becomes = null;
    },
    waits: () => held.length > 0 && reading.choices.size === 1,
    end({ before }, isMarked) {
      const choices = [{ index: 0, delta: {}, finish_reason: respelt(reading.choice().finishReason) }];
      const hasEnded = !hasFailed && (isMarked || !wordsCameLast);
      if (finished && isEarly && hasEnded) before.push({ ...chunkLike(finished, 0, {}), choices });
      held.length = 0;
      finished = undefined;
    },
  };
  return { ...mendBlocks(reply, mender, reading), inPlace: false };
}

const saying = (finish: string | null): JsonObject[] => ['Hel', 'lo'].map((content) => chunk({ content }, finish));
const ended = (reason: string): JsonObject[] => [...saying(null), chunk({}, reason)];

const rule = defineReplyRule({
  id: 'repair-finish-reasons',
  title: "Send the finish reason last, and in the API's own word",
  description:
    "Makes an empty finish reason null, and changes another API's word, such as end_turn. A chunk with a finish " +
    'reason waits for the end of the stream. If more words come instead, the reason moves to the end.',
  apis: ['chat'],
  reply: finishing,
});

const check = defineReplyCheck({
  id: 'finish-reason-wrong',
  title: "A finish reason that is early, empty or another API's",
  description: 'A finish reason belongs after the last word. Until then it must be null.',
  affects:
    'Clients that stop reading at a finish reason lose the rest. Strictly typed ones fail to parse a wrong word.',
  rule,
  run: (subject) => tried(subject, rule).reports(clientCopes(subject) ? SIGNS : { ...SIGNS, ...SPELLING }),
  examples: [
    ['With every chunk', 'warning', saying('stop'), { becomes: ended('stop') }],
    ['Empty', 'warning', saying(''), { becomes: saying(null) }],
    ["Anthropic's word", 'warning', ended('max_tokens'), { becomes: ended('length') }],
    ['A word that is new', null, ended('paused'), { becomes: null }],
    ['Only twice at the end', null, [...ended('stop'), chunk({}, 'stop')], { becomes: null }],
  ],
});

export const finishReasons = faultOf(check);
