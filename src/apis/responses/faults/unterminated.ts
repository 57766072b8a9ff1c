import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../../../faults/define/reply-check';
import { pass } from '../../../faults/events';
import { CREATED, completed, DONE, messageItem, RESPONSE } from '../../../faults/examples/replies';
import type { ReplyRewriter, RuleReply } from '../../../faults/rule';
import { carriedError, plainError } from '../../../faults/streams/support/carried-error';
import { EventWriter } from '../../../faults/streams/support/event-writer';
import { idMaker } from '../../../faults/streams/support/ids';
import { asNumber, asObject, isObject, type Json, type JsonObject } from '../../../model/json';
import { isDone } from '../../common/replies/events';
import type { CarriedError } from '../../common/replies/mending';
import { ITEM_ADDED, ITEM_DONE, itemEvents } from '../item-stream';
import { failedEvent } from '../mending';
import { isCutCall, isTerminal, typeOfEvent } from './items';

const CUT_OFF = plainError('The server ended the stream before the response was finished.');

const SIGNS = {
  missing: ['error', (state) => `${state} the stream ends without \`response.completed\` or another terminal event.`],
  unreported: ['error', () => 'No `response.failed` follows the error, so Codex never shows its cause.'],
  unreadable: ['error', (what) => `The terminal event lacks ${what}, so Codex cannot parse it.`],
} satisfies Signs;

/** Usage with the three counts without which Codex refuses the terminal event. Itself, if it has them. */
function completeUsage(usage: Json | undefined): Json | undefined {
  if (!isObject(usage)) return usage;
  const input_tokens = asNumber(usage.input_tokens) ?? asNumber(usage.prompt_tokens) ?? 0;
  const output_tokens = asNumber(usage.output_tokens) ?? asNumber(usage.completion_tokens) ?? 0;
  const total_tokens = asNumber(usage.total_tokens) ?? input_tokens + output_tokens;
  const counts = { input_tokens, output_tokens, total_tokens };
  return Object.entries(counts).every(([key, count]) => usage[key] === count) ? usage : { ...usage, ...counts };
}

const isSound = (item: JsonObject): boolean => item.status !== 'incomplete' && !isCutCall(item);

function finishing({ request, note }: RuleReply): ReplyRewriter {
  const writer = new EventWriter();
  const output: JsonObject[] = [];
  let response: JsonObject | undefined;
  let error: CarriedError | null = null;
  let openItems = 0;
  let isWriting = false;
  let isOver = false;
  const idOf = (known = response): Json => known?.id ?? response?.id ?? idMaker(request)('resp');

  function missingEnd(isMarked: boolean): JsonObject[] {
    if (isOver) return [];
    isOver = true;
    const isWhole =
      !error &&
      openItems === 0 &&
      !isWriting &&
      output.some(({ type }) => type !== 'reasoning') &&
      output.every(isSound);
    if (error) note?.(SIGNS.unreported);
    else if (response) note?.(SIGNS.missing, isWhole ? 'Every item is closed, but' : 'The output is unfinished, and');
    const last = { ...response, id: idOf(), output };
    if (!isMarked || !isWhole) return [failedEvent(last, error ?? CUT_OFF)];
    return [{ type: 'response.completed', response: { ...last, status: 'completed' } }];
  }

  function terminal(event: JsonObject): JsonObject {
    isOver = true;
    const given = asObject(event.response ?? { ...response, status: 'completed', output });
    const usage = completeUsage(given.usage);
    if (!error && given.id === undefined) note?.(SIGNS.unreadable, '`response.id`');
    if (!error && usage !== given.usage) note?.(SIGNS.unreadable, '`input_tokens`, `output_tokens` or `total_tokens`');
    return { ...event, response: { ...given, id: idOf(given), usage } };
  }

  function see(event: JsonObject, name: string | null): JsonObject {
    const type = typeOfEvent(event, name);
    error ??= carriedError(event, name);
    if (isTerminal(type)) return terminal(event);
    // Some gateways end with the Realtime API's `response.done`, which leaves it to the status to say how.
    const standard = `response.${asObject(event.response).status}`;
    if (type === 'response.done' && isTerminal(standard)) {
      note?.(SIGNS.missing, 'With `response.done`,');
      return terminal({ ...event, type: standard });
    }
    response = isObject(event.response) ? event.response : (response ?? {});
    // On a WebSocket, an error with a status is itself the end of the response.
    isOver ||= type === 'error' && event.status !== undefined;
    isWriting = type !== ITEM_DONE && (isWriting || event.delta !== undefined);
    if (type === ITEM_ADDED) openItems++;
    if (type === ITEM_DONE) {
      openItems = Math.max(0, openItems - 1);
      output.push(asObject(event.item));
    }
    return event;
  }

  return {
    event(event) {
      if (isDone(event.data)) return [...writer.add(missingEnd(true)), pass(event)];
      return isObject(event.json) ? writer.write(event, see(event.json, event.name)) : undefined;
    },
    // Bytes that never made an event may be a whole reply under the wrong content type.
    finish: ({ clean }) => (clean || response ? writer.add(missingEnd(false)) : []),
  };
}

const message = messageItem('Ready.');
const items = [CREATED, ...itemEvents(message, 0)];
const ended = [...items, completed(message)];
const cut = items.slice(0, 4);

const rule = defineReplyRule({
  id: 'finish-responses-stream',
  title: 'End a Responses stream properly',
  description:
    'Adds response.completed when every item is closed and the server marked the end with [DONE]. Any other ' +
    'stream without a terminal event gets response.failed, with the cause if the server gave one. It also fills in ' +
    'the id and the token counts that Codex needs in the terminal event.',
  apis: ['responses'],
  reply: (reply) => (reply.status < 300 ? finishing(reply) : null),
});

const noTotal = { type: 'response.completed', response: { id: 'r', usage: { input_tokens: 3, output_tokens: 1 } } };

const check = defineReplyCheck({
  id: 'responses-unterminated',
  title: 'A Responses stream without a usable terminal event',
  description: 'A stream must end with response.completed, response.incomplete or response.failed.',
  affects: 'Codex reports "stream disconnected before completion", and sends the request again.',
  rule,
  run(subject) {
    const endsWithError = subject.capture.transport === 'websocket' && subject.response?.reply.error;
    return endsWithError ? [] : tried(subject, rule).reports(SIGNS);
  },
  examples: [
    ['[DONE] in its place', 'error', [...items, DONE], { says: 'Every item', becomes: [...ended, DONE] }],
    [
      'response.done in its place',
      'error',
      [...items, { ...completed(message), type: 'response.done' }],
      { becomes: ended },
    ],
    ['Cut inside an item', 'error', cut, { says: 'unfinished', becomes: [...cut, failedEvent(RESPONSE, CUT_OFF)] }],
    ['No total', 'error', [...items, noTotal], { says: 'total_tokens' }],
  ],
});

export const responsesUnterminated = faultOf(check);
