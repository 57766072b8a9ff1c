import { OVERFLOW_CODE, OVERFLOW_PHRASE, saysOverflow, withPlainNumbers } from '../../apis/common/replies/failure';
import { apisWith, mendingOf } from '../../apis/dialects';
import type { Api } from '../../model/capture';
import type { Subject } from '../../model/decoded';
import { asObject, type Json, type JsonObject } from '../../model/json';
import { changes } from '../../wire/changes';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf } from '../define/reply-check';
import { CREATED, refusing } from '../examples/replies';
import { refusalOf } from '../refusals';
import { atFrame, quoted } from '../support/answer';
import { carriedError } from './support/carried-error';
import { rewritten } from './support/payloads';

/** The payload with its overflow marked, or null if it has no unmarked one. */
function marked(api: Api, payload: Json | undefined, eventName: string | null): JsonObject | null {
  const error = carriedError(payload, eventName);
  const after = error && saysOverflow(error.message) && mendingOf(api).markOverflow?.(asObject(payload), error);
  return after && after !== asObject(payload) ? after : null;
}

const message = 'request (5012 tokens) exceeds the available context size (4096 tokens)';
const withCode = { status: 400, body: { error: { message, code: OVERFLOW_CODE } } };
const tooLong = { type: 'invalid_request_error', message: `${OVERFLOW_PHRASE}: ${message}` };
const inOwnWords = { status: 400, body: { type: 'error', error: tooLong } };

const rule = defineReplyRule({
  id: 'mark-context-overflow',
  title: 'Mark a context overflow so that the client compacts',
  description:
    `Keeps the server's message, and adds what clients look for: the code ${OVERFLOW_CODE}, or on Messages the ` +
    `words "${OVERFLOW_PHRASE}". A 5xx status becomes 400, since trying again cannot help.`,
  apis: apisWith('markOverflow'),
  reply: ({ request, status }) => ({
    body(json) {
      const after = marked(request.api, json, null);
      return after ? { body: changes(json, after), status: status >= 400 && status < 500 ? status : 400 } : [];
    },
    event(event) {
      const after = marked(request.api, event.json, event.name);
      return after ? [rewritten(event, after)] : undefined;
    },
  }),
});

const CONTEXT = /maximum context length (?:is|of) (\d+)|\d+ \+ \d+ > (\d+)/;
const INPUT = /(\d+) (?:input tokens|in the messages|of text input|tokens from the input)|(\d+) \+ \d+ > \d+/;
const ABOUT_OUTPUT = /output tokens|(in|for) the (completion|output)|max_(\w+_)?tokens/;
const LEAST_ROOM = 16;

const numberIn = (text: string, pattern: RegExp): number => Number(pattern.exec(text)?.slice(1).find(Boolean));

/** When the prompt fits and only the room asked for the output does not. Half is left for the prompt to grow. */
function outputTooLarge(subject: Subject): Report | null {
  const text = withPlainNumbers(refusalOf(subject)?.message ?? '');
  const room = numberIn(text, CONTEXT) - numberIn(text, INPUT);
  if (!(room >= LEAST_ROOM) || !ABOUT_OUTPUT.test(text)) return null;
  const limit = Math.floor(room / 2);
  // A saved body has no request to tell by.
  const { prompt } = subject.request;
  const helps = !prompt || (prompt.generation.maxTokens ?? 0) > limit;
  return {
    severity: 'error',
    message: `The prompt fits, but leaves at most ${room} tokens, and the request asks for more output than that.`,
    fix: helps ? [{ rule: 'lower-output-limit', options: { limit } }] : undefined,
  };
}

/** The overflow that the server reported, with a fix when its words are not those that clients look for. */
function overflowOf(subject: Subject): Report | null {
  const { api, response } = subject;
  const refused = refusalOf(subject);
  if (!refused || refused.status === 429) return null;
  if (!saysOverflow(refused.message) && !refused.text.includes(OVERFLOW_CODE)) return null;
  const frame = response?.frames[response.reply.error?.frame ?? 0];
  const canMark = frame && marked(api, frame.json, frame.name);
  return {
    severity: 'error',
    message: `The request does not fit the model's context${canMark ? ', in words that clients do not recognise' : ''}: ${quoted(refused.message, 300)}.`,
    place: frame && atFrame(frame.index),
    fix: canMark ? [{ rule: rule.id }] : undefined,
  };
}

const tooMuchOutput =
  "This model's maximum context length is 8192 tokens, and your request has 1000 input tokens. Lower max_tokens.";

const overflow = defineReplyCheck({
  id: 'context-overflow',
  title: 'The request does not fit the context',
  description: 'The prompt, or the prompt and the room asked for the output, is more than the model takes.',
  affects: 'The request fails until the agent compacts its history or asks for less output.',
  run(subject) {
    const found = overflowOf(subject);
    const report = found && (outputTooLarge(subject) ?? (found.fix ? null : found));
    return report ? [report] : [];
  },
  examples: [
    ['Only the output is too large', 'error', refusing(tooMuchOutput), { request: { max_tokens: 8000 }, says: '7192' }],
    ["In Anthropic's own words", 'error', inOwnWords, { api: 'anthropic', unrepairable: true }],
  ],
});

const unrecognised = defineReplyCheck({
  id: 'overflow-unrecognised',
  title: 'A context overflow in words that clients do not know',
  description: 'Agents compact their history when they recognise this error, but each knows only its own wording.',
  affects: 'An agent that does not recognise the error sends the same request again and again.',
  rule,
  run(subject) {
    const found = overflowOf(subject);
    return found?.fix ? [found] : [];
  },
  examples: [
    ['llama.cpp', 'error', refusing(message, 500), { says: 'do not recognise', becomes: withCode }],
    ['LM Studio', 'error', refusing('Input does not fit in context length. The input has 9000 tokens.')],
    ['On Messages', 'error', refusing(message), { api: 'anthropic', becomes: inOwnWords }],
    ['Inside a stream', 'error', [CREATED, { error: { message } }], { api: 'responses' }],
    ["In Anthropic's own words", null, inOwnWords, { api: 'anthropic' }],
  ],
});

export const contextOverflow = faultOf(unrecognised, overflow);
