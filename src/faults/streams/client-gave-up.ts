import { z } from 'zod';
import { finishChatStream } from '../../apis/chat/faults/unfinished';
import { Assembler } from '../../apis/common/replies/assembler';
import type { Spot } from '../../apis/common/replies/blocks';
import { isDone } from '../../apis/common/replies/events';
import { DIALECTS, dialectOf, mendingOf } from '../../apis/dialects';
import type { Reply } from '../../model/block';
import { clientSaw } from '../../model/capture';
import type { Subject } from '../../model/decoded';
import { isObject } from '../../model/json';
import { isServerApi } from '../../model/server';
import type { CheckExample, Report } from '../check';
import { defineReplyCheck, defineReplyRule, mends } from '../define/reply-check';
import { raw } from '../events';
import { chunk } from '../examples/replies';
import type { Fault } from '../fault';
import { MODEL_APIS, type RuleRequest } from '../rule';
import { atEnd } from '../support/answer';

const USUAL_SECONDS = 10;
/** Usage may follow the finish reason by a second or so. */
const SECONDS_AFTER_FINISH = 3;
/** A shorter wait is a person's impatience, and no client's timeout. */
const LEAST_SECONDS = 10;

/** Bytes that no client of the API minds in a stream, and that its timers take for a sign of life. */
export function signOfLife({ api, url, headers, body }: RuleRequest, { id, model }: Partial<Reply> = {}): string {
  if (!isServerApi(api)) return '';
  const { mending, replies } = DIALECTS[api];
  const writer = replies.stream({ url, body, now: 0, unique: '', model: String(body.model ?? '') });
  // Some clients refuse every chunk whose id is not that of the first, unless that was empty.
  writer.write({ type: 'start', id: id ?? '', model: model ?? null, usage: {} });
  return mending.signOfLife?.(headers) ?? writer.keepAlive();
}

const text = chunk({ role: 'assistant', content: 'Hi' });

const keepAlive = defineReplyRule({
  id: 'keep-client-waiting',
  title: 'Keep a client waiting while the server is silent',
  description:
    "While a stream is silent, sends what the API's clients take for a sign of life: an empty delta, a ping, a " +
    'comment, or on Gemini a line end. If the server has sent no head by then, the client gets that of a stream, ' +
    'and a later refusal reaches it as an error event.',
  apis: MODEL_APIS.filter(isServerApi),
  options: z.object({ seconds: z.int().min(1).default(USUAL_SECONDS).describe('The longest silence to allow.') }),
  headAfter: ({ seconds }) => seconds,
  reply({ request, status, streamed }, { seconds }) {
    if (!streamed || status !== 200) return null;
    const reading = new Assembler();
    const read = dialectOf(request.api).readReply(reading);
    let silence = 0;
    return {
      // A line end may stand between the elements of Gemini's JSON array too.
      inPlace: mendingOf(request.api).stallsOnComments,
      event({ data, json, name }) {
        // Comments do not count, since some clients' timers wait for an event.
        if (data !== null) silence = 0;
        if (isObject(json)) read(json, name);
        else if (isDone(data)) reading.terminate();
        return undefined;
      },
      tick: () => (reading.terminated || ++silence % seconds > 0 ? [] : [raw(signOfLife(request, reading.reply))]),
    };
  },
  examples: [mends('A stream that flows', 'chat', [text], null)],
});

const closeFinished = defineReplyRule({
  id: 'close-finished-stream',
  title: 'Close a stream that the server leaves open',
  description: `Ends the stream once the reply has its finish reason and ${SECONDS_AFTER_FINISH} seconds have brought nothing but keep-alives.`,
  apis: keepAlive.apis,
  reply({ request, streamed }) {
    if (!streamed) return null;
    const reading = new Assembler();
    const read = dialectOf(request.api).readReply(reading);
    let secondsFinished = 0;
    let hasHadFinish = false;
    let isTrusted = true;
    const isFinished = (): boolean => reading.reply.choices.every(({ finishReason }) => finishReason);
    return {
      event({ json, name }) {
        const spots: Spot[] = [];
        reading.cursor.spots = spots;
        if (isObject(json)) read(json, name);
        const speaks = spots.some(({ role, value }) => role === 'delta' && value);
        if (speaks) secondsFinished = 0;
        // Some servers give a finish reason with every chunk. A pause of theirs is no end.
        if (speaks && hasHadFinish) isTrusted = false;
        hasHadFinish ||= spots.some(({ role }) => role === 'finish') && isFinished();
        return undefined;
      },
      tick: () => (isTrusted && isFinished() && ++secondsFinished >= SECONDS_AFTER_FINISH ? 'over' : []),
    };
  },
  examples: [mends('A stream that the server closes', 'chat', [text, chunk({}, 'stop')], null)],
});

function run({ api, capture, request, response }: Subject): Report[] {
  const head = clientSaw(capture);
  if (capture.outcome !== 'client-aborted' || capture.transport === 'websocket' || (head?.status ?? 200) !== 200)
    return [];
  const secondsSince = (at = 0): number => Math.round(((capture.duration ?? 0) - at) / 1000);
  const choices = response?.reply.choices ?? [];
  const lastWord = choices.flatMap(({ blocks }) => blocks).reduce((last, { lastAt }) => Math.max(last, lastAt), 0);
  const waited = secondsSince(lastWord);
  const place = response ? atEnd(response) : undefined;
  if (head && choices.every(({ finishReason }) => finishReason)) {
    if (waited <= SECONDS_AFTER_FINISH || capture.changes.some(({ rule }) => rule === closeFinished.id)) return [];
    const message = `The reply was finished, but the server never closed the stream. The client hung up ${waited} s later.`;
    const rules = [closeFinished, finishChatStream].filter(({ apis }) => apis.includes(api));
    const affects = 'Clients that read to the end of the stream hang, or time out.';
    return [{ severity: 'warning', message, affects, place, fix: rules.map(({ id }) => ({ rule: id })) }];
  }
  if (waited < LEAST_SECONDS) return [];
  const silence = secondsSince(
    response?.frames.findLast(({ json, data }) => json || (data === null && mendingOf(api).stallsOnComments))?.at,
  );
  const when = lastWord
    ? 'in the middle of the reply'
    : 'before its first word, as a server is while it loads a model or reads a long prompt';
  const message = `The client hung up after the server had been silent for ${waited} s, ${when}. Unless someone cancelled, the client timed out.`;
  const seconds = Math.floor(silence / 2);
  const isOn = capture.changes.some(({ rule }) => rule === keepAlive.id);
  const canHelp = !isOn && silence >= LEAST_SECONDS && request.prompt?.stream && keepAlive.apis.includes(api);
  const fix = [{ rule: keepAlive.id, ...(seconds < USUAL_SECONDS && { options: { seconds } }) }];
  return [{ severity: 'warning', message, place, fix: canHelp ? fix : undefined }];
}

const left = (seconds: number, stream = true): Partial<CheckExample> => ({
  request: { stream, messages: [] },
  capture: { outcome: 'client-aborted', duration: seconds * 1000 },
});

const check = defineReplyCheck({
  id: 'client-gave-up',
  title: 'The client gave up waiting',
  description: 'The client hung up after a long silence of the server, or on a stream that was finished and left open.',
  affects: 'The agent reports a timeout and sends the request again, so the server starts from the beginning.',
  run,
  examples: [
    ['A long prompt', 'warning', [], { ...left(300), says: 'silent for 300 s' }],
    ['A request that is not for a stream', 'warning', [], { ...left(300, false), unrepairable: true }],
    ['A stream that is left open', 'warning', [text, chunk({}, 'stop')], { ...left(60), says: 'never closed' }],
    ['Someone cancelled', null, [text], left(2)],
  ],
});

export const clientGaveUp: Fault = { checks: [check], rules: [closeFinished, keepAlive] };
