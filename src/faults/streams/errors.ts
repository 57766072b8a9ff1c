import { isDone, isKeepaliveData, isPlainError, withBareError } from '../../apis/common/replies/events';
import type { CarriedError } from '../../apis/common/replies/mending';
import { mendingOf } from '../../apis/dialects';
import { failedEvent } from '../../apis/responses/mending';
import type { Subject } from '../../model/decoded';
import { asObject, isObject, type Json, type JsonObject } from '../../model/json';
import { changes } from '../../wire/changes';
import { set } from '../../wire/edit';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import type { Emit } from '../events';
import { CREATED, chunk, DONE, MESSAGE_START, RESPONSE } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { answerOf, atFrame, isStream, quoted, shared } from '../support/answer';
import { isModelsDoing } from './model-failed';
import { carriedError, isBare, plainError } from './support/carried-error';
import { EventWriter } from './support/event-writer';
import { idMaker } from './support/ids';
import { rewritten } from './support/payloads';

const EMPTY = plainError('The server answered with an empty body.');

/** Whether a body reports its own failure, as a Response does that was made in the background. */
const reportsItself = (json: Json | undefined): boolean =>
  asObject(json).object === 'response' && asObject(json).background === true;

/** The HTTP status that an error names, or else 502. */
function statusOf({ fields }: CarriedError): number {
  const named = [fields.code, fields.status, fields.status_code].map(Number);
  return named.find((status) => Number.isInteger(status) && status >= 400 && status < 600) ?? 502;
}

function surfacing({ request, headers }: RuleReply): ReplyRewriter {
  const mending = mendingOf(request.api);
  const writer = new EventWriter();
  let response: JsonObject | undefined;
  let sawData = false;

  const errorEvent = (error: CarriedError): Emit[] =>
    writer.add([mending.errorEvent?.(error, response ?? { id: idMaker(request)('resp') }) ?? mending.errorBody(error)]);

  return {
    body(json) {
      const error = json === null ? EMPTY : carriedError(json);
      if (!error || reportsItself(json)) return [];
      const payload = mending.errorBody(error);
      const body = isObject(json) ? changes(json, { ...json, ...payload }) : [set([], payload)];
      return { status: statusOf(error), body };
    },
    event(event) {
      const { json, name, data } = event;
      sawData ||= data === null ? /^[^:\s]/m.test(event.raw) : !isKeepaliveData(data) && !isDone(data);
      if (!sawData && isDone(data)) {
        sawData = true;
        return errorEvent(EMPTY);
      }
      if (!isObject(json)) return data && isPlainError(data, name) ? errorEvent(plainError(data)) : undefined;
      if (isObject(json.response)) response = json.response;
      const error = carriedError(json, name);
      if (!error || (mending.isErrorEvent(json, name) && !isBare(event, headers))) return writer.write(event, json);
      const rest = mending.withoutError?.(json);
      return [...(rest ? [rewritten(event, rest)] : []), ...errorEvent(error)];
    },
    finish: ({ clean }) => (clean && !sawData ? errorEvent(EMPTY) : []),
  };
}

const error = { code: 503, message: 'No capacity' };
const so = chunk({ content: 'So' });
const plain = [{ candidates: [] }, `${JSON.stringify({ error }, null, 2)}\n`];
const failed = [CREATED, failedEvent(RESPONSE, plainError(error.message))];
const minimax = { choices: null, base_resp: { status_code: 1008, status_msg: 'No funds' } };
const named = [MESSAGE_START, { type: 'error', error: { type: 'api_error', message: error.message } }];

export const surfaceErrors = defineReplyRule({
  id: 'surface-errors',
  title: 'Report an error inside a 200 as an error',
  description:
    "Gives a whole reply that carries an error a real error status. In a stream, it sends the error as the API's " +
    'own error event, where clients look for it. An empty reply becomes an error too.',
  reply: (reply) => (reply.status === 200 ? surfacing(reply) : null),
});

/** The first error in a reply that has a success status. It is `proper` in the form in which clients look for one. */
const errorIn200 = shared((subject) => {
  const answer = answerOf(subject);
  // The reader takes the finish reason `error` for a finish reason, and clients do too.
  if (!answer?.reply.error && !answer?.reply.choices.some(({ finishReason }) => finishReason === 'error')) return null;
  const frames = answer.frames.map(withBareError);
  const frame = frames.find(({ json, name }) => carriedError(json, name)) ?? frames[answer.reply.error?.frame ?? 0];
  if (!frame) return null;
  const isEvent =
    answer.frames.includes(frame) && mendingOf(subject.api).isErrorEvent(asObject(frame.json), frame.name);
  const isProper = isStream(answer) ? isEvent || answer.framing === 'json-array' : reportsItself(frame.json);
  const words = answer.reply.error?.message ?? carriedError(frame.json, frame.name)?.message ?? '';
  return { isProper, words: quoted(words, 300), place: atFrame(frame.index) };
});

function report(subject: Subject, isProper: boolean, what: string): Report[] {
  const found = errorIn200(subject);
  if (found?.isProper !== isProper || (isProper && isModelsDoing(subject))) return [];
  const fix = isProper ? undefined : tried(subject, surfaceErrors).fix;
  return [{ severity: 'error', message: `The status is 200, but ${what}: ${found.words}.`, place: found.place, fix }];
}

const inStream = defineReplyCheck({
  id: 'error-in-stream',
  title: 'The server failed during the reply',
  description: "The status is 200, because it was sent before the failure. The error is in the API's own form.",
  affects: 'The official SDKs raise it. Clients and logs that go by the status count a success.',
  run: (subject) => report(subject, true, 'the server then reported an error'),
  unrepairable: true,
  examples: [
    ['Chat Completions', 'error', [so, { error }]],
    ['Messages', 'error', named, { api: 'anthropic', says: 'No capacity' }],
  ],
});

const hidden = defineReplyCheck({
  id: 'error-inside-200',
  title: 'An error that looks like a success',
  description: 'The status is 200, and the error is in a place where clients do not look for one.',
  affects: 'Clients record an empty or cut-off reply as a success, or report another cause.',
  rule: surfaceErrors,
  run: (subject) => report(subject, false, 'the reply carries an error that clients may miss'),
  examples: [
    ['A whole reply', 'error', whole({ error }), { says: 'No capacity', becomes: { status: 503, body: { error } } }],
    ['Inside a chunk', 'error', [{ ...chunk({ content: 'So' }, 'error'), error }], { becomes: [so, { error }] }],
    ["MiniMax's base_resp", 'error', whole(minimax)],
    ['An event without a type', 'error', [CREATED, { error }], { api: 'responses', becomes: failed }],
    [
      'Beside the response that failed',
      'error',
      [CREATED, { type: 'response.failed', response: RESPONSE, error }],
      { api: 'responses', becomes: failed },
    ],
    ['Words in the place of an event', 'error', [so, 'data: error: No capacity\n\n'], { says: 'No capacity' }],
    ['An unnamed event', 'error', [MESSAGE_START, { error: error.message }], { api: 'anthropic', becomes: named }],
    ['A plain error body in a stream', 'error', plain, { api: 'gemini', becomes: [{ candidates: [] }, { error }] }],
    ['An error: line', 'error', [so, `error: ${JSON.stringify(error)}\n\n`, DONE], { says: 'No capacity' }],
    ['Ollama', 'error', whole({ error: 'No capacity' }), { api: 'ollama' }],
  ],
});

export const errorInside200 = faultOf(inStream, hidden);
