import { isKeepaliveData } from '../../apis/common/replies/events';
import { dialectOf, mendingOf } from '../../apis/dialects';
import { asObject } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../define/reply-check';
import { raw, type StreamEvent } from '../events';
import { chunk, DONE } from '../examples/replies';
import type { RuleReply } from '../rule';
import { clientCopes, quoted } from '../support/answer';

const HARMFUL = {
  wrapped: ['error', (text) => `A keep-alive is sent as the data ${text}, which is not JSON.`],
  foreign: ['warning', (text) => `A keep-alive is sent as the data ${text}, which is not a chunk.`],
  stalling: ['warning', (text) => `The stream has the comment ${text}, on which Gemini CLI stalls.`],
} satisfies Signs;

const LEGAL = {
  comment: [
    'info',
    (text) =>
      `The comment ${text} is followed by a blank line. That is legal, but a few clients parse it as an empty event.`,
  ],
} satisfies Signs;

/** Comments or nothing, closed by the blank line on which some clients dispatch an empty event. */
const EMPTY_EVENT = /^(:[^\r\n]*(\r\n|\n|\r(?!\n)))*(\r\n|\n|\r)$/;

/** The words of a keep-alive that a client could take for an event. */
function keepaliveIn(event: StreamEvent, { request, note }: RuleReply): string | undefined {
  const { data, json, name } = event;
  const { stallsOnComments } = mendingOf(request.api);
  const hasTypedEvents = dialectOf(request.api).streamsAs === 'named events';
  if (data === null) {
    const comment = EMPTY_EVENT.test(event.raw) ? event.raw.trimEnd() : undefined;
    if (comment) note?.(stallsOnComments ? HARMFUL.stalling : LEGAL.comment, quoted(comment));
    return comment;
  }
  if (!hasTypedEvents && (json === null || asObject(json).type === 'ping') && /^data:/m.test(event.raw)) {
    note?.(HARMFUL.foreign, quoted(data));
    return ': ping';
  }
  if (json !== undefined || name === 'error' || !isKeepaliveData(data)) return undefined;
  // Clients that know pings go by the event's name, and skip one unread.
  if (!hasTypedEvents || name !== 'ping') note?.(HARMFUL.wrapped, quoted(data));
  return `: ${data.trim().replace(/^:\s*/, '').replace(/\n/g, ' ')}`.trimEnd();
}

const rest = [chunk({ content: 'Hi' }, 'stop'), DONE];
const quiet = [': waiting\n', ...rest];
const parts = { candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] }, finishReason: 'STOP' }] };

const rule = defineReplyRule({
  id: 'quiet-keepalives',
  title: 'Keep keep-alives from becoming events',
  description:
    'Sends each keep-alive as a comment line with no blank line after it, also when the server wrapped it in data:. ' +
    'Bytes keep flowing, and no client tries to parse an empty event. On Gemini it sends a line end and no comment.',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  reply: (reply) => ({
    event(event) {
      const comment = keepaliveIn(event, reply);
      if (mendingOf(reply.request.api).stallsOnComments) return comment ? [raw('\n')] : undefined;
      if (comment === undefined) return undefined;
      return comment ? [raw(`${comment}\n`)] : [];
    },
  }),
});

const check = defineReplyCheck({
  id: 'keepalive-event',
  title: 'A keep-alive that reads as an event',
  description: 'A comment followed by a blank line is legal, but trips some parsers. One wrapped in data: trips most.',
  affects: 'openai-go fails on the empty event. A wrapped one also fails the AI SDK and the other openai SDKs.',
  rule,
  run(subject) {
    if (subject.response?.framing !== 'sse') return [];
    return tried(subject, rule).reports(clientCopes(subject) ? HARMFUL : { ...HARMFUL, ...LEGAL });
  },
  examples: [
    ['Wrapped in data', 'error', ['data: : waiting\n\n', ...rest], { becomes: quiet }],
    ['A Messages ping', 'warning', [{ type: 'ping' }, ...rest]],
    ['A comment', 'info', [': waiting\r\n\r\n', ...rest], { becomes: quiet }],
    ['A comment with no blank line', null, quiet],
    ['A comment on Gemini', 'warning', [': waiting\n\n', parts], { api: 'gemini', becomes: ['\n', parts] }],
  ],
});

export const keepaliveEvent = faultOf(check);
