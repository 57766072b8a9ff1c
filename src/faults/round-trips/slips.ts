import { traceOlderReplies } from '../../conversation/older-replies';
import { traceTrips, tripContextOf } from '../../conversation/round-trip';
import { findSentBack, sendsOnlyNews } from '../../conversation/sent-back';
import { assistantIndexes, type Run, runAt } from '../../conversation/similarity';
import { inToolLoop, loopStart } from '../../conversation/tool-loop';
import { type Block, wordsOf } from '../../model/block';
import type { Api } from '../../model/capture';
import type { PreviousTurn, Subject } from '../../model/decoded';
import type { Place } from '../../model/finding';
import { formatPath } from '../../model/json';
import type { Part, Prompt } from '../../model/prompt';
import type { Mishap } from '../../model/turn';
import { shared } from '../support/answer';

/** A block of an earlier reply that came back wrong, or not at all. */
export interface Slip {
  block: Block;
  part: Part | null;
  mishap: Mishap;
  place: Place;
  inToolLoop: boolean;
  /** It is not of the reply just before, and came back otherwise than in the request before. */
  isOlder: boolean;
  /** "block 1 of the reply before (exchange 7)". */
  which: string;
}

/** Once a turn is over, clients may let go of its reasoning, as many servers do themselves. */
const FORGETTING: Mishap[] = ['dropped', 'edited', 'as-text', 'renamed', 'signature-lost'];

/** The slips of a history, against the reply before it and against `earlier`, which that reply answered. */
function slipsIn(previous: PreviousTurn, api: Api, earlier: Prompt, { messages }: Prompt, sentBack?: Run): Slip[] {
  const context = tripContextOf(previous, api);
  const reply = previous.reply.choices[0].blocks;
  const newest = sentBack ? [{ run: sentBack, trips: traceTrips(reply, sentBack.parts, context) }] : [];
  const end = sentBack?.start ?? messages.length;
  const older = sendsOnlyNews(previous.sent) ? [] : traceOlderReplies(earlier.messages, messages, end, context);
  const start = older.length > 0 ? loopStart(messages) : -1;
  return [...newest, ...older].flatMap(({ run, trips }) => {
    const isOlder = run !== sentBack;
    const path = messages[run.start]?.path ?? [];
    const inLoop = isOlder ? run.start > start : inToolLoop(messages, run);
    return trips.flatMap(({ block, part, mishaps }) => {
      if (!block) return [];
      const place: Place = { leg: 'request', path: part?.path ?? path };
      const which = isOlder
        ? `the older reply at \`${formatPath(path)}\``
        : `block ${block.index} of the reply before (exchange ${previous.exchange})`;
      const counted = mishaps.filter((mishap) => !isOlder || inLoop || !FORGETTING.includes(mishap));
      return counted.map((mishap) => ({ block, part, mishap, place, inToolLoop: inLoop, isOlder, which }));
    });
  });
}

/** Rules may take parts out of an older reply, so its blocks are known by their words. */
const keyOf = ({ mishap, block, isOlder }: Slip): string =>
  `${mishap} ${isOlder ? `${block.kind} ${wordsOf(block)}` : block.index}`;

const allSlipsOf = shared((subject): Slip[] => {
  const { previous, api, sent, request } = subject;
  if (!previous || !sent.prompt || sendsOnlyNews(sent.prompt)) return [];
  const { sentBack, arrived } = sentBackOf(subject) ?? {};
  const made = slipsIn(previous, api, previous.sent, sent.prompt, sentBack);
  if (made.length === 0 || !request.prompt || request.prompt === sent.prompt) return made;
  const byClient = new Map(made.map((slip) => [keyOf(slip), slip]));
  return slipsIn(previous, api, previous.prompt, request.prompt, arrived).flatMap((remaining) => {
    const slip = byClient.get(keyOf(remaining));
    return slip ? { ...slip, place: remaining.place, which: remaining.which } : [];
  });
});

/**
 * What the client did to earlier replies, less what rules then put right. A rule's own edits are never slips: the
 * user asked for them.
 */
export const slipsOf = (subject: Subject, ...mishaps: Mishap[]): Slip[] =>
  allSlipsOf(subject).filter((slip) => mishaps.includes(slip.mishap));

/** The messages that send the previous reply back, as the client wrote them and as they reached the server. */
export const sentBackOf = shared(
  ({ previous, sent, request }): { sentBack: Run; arrived: Run; received: Prompt } | null => {
    if (!previous || !sent.prompt || sendsOnlyNews(sent.prompt)) return null;
    const sentBack = findSentBack(previous.sent.messages, previous.reply.choices[0].blocks, sent.prompt.messages);
    const received = request.prompt ?? sent.prompt;
    const arrived =
      sentBack && received !== sent.prompt ? forwardedRun(previous, sent.prompt, received, sentBack) : sentBack;
    return sentBack && arrived && { sentBack, arrived, received };
  },
);

/** Rules may have renamed the calls past recognition. Then it is as many assistant messages from the end. */
function forwardedRun(previous: PreviousTurn, sent: Prompt, received: Prompt, sentBack: Run): Run | null {
  const found = findSentBack(previous.prompt.messages, sentBack.parts, received.messages);
  if (found) return found;
  const fromEnd = assistantIndexes(sent.messages, sentBack.start).length;
  const start = assistantIndexes(received.messages).at(-fromEnd);
  return start === undefined ? null : runAt(received.messages, start);
}
