import { z } from 'zod';
import { isKeepaliveData } from '../../apis/common/replies/events';
import { apiOfEvent } from '../../apis/detect';
import { dialectOf, mendingOf } from '../../apis/dialects';
import { asObject, asString, isObject } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../define/reply-check';
import { raw, type StreamEvent } from '../events';
import { CREATED, chunk, DONE } from '../examples/replies';
import type { RuleReply } from '../rule';
import { clientCopes, quoted } from '../support/answer';
import { carriedError } from './support/carried-error';

const HARMFUL = {
  wrapped: ['error', (text) => `A keep-alive is sent as the data ${text}, which is not JSON.`],
  foreign: ['warning', (text) => `A keep-alive is sent as the data ${text}, which is not a chunk.`],
  typed: ['warning', (text) => `A keep-alive is sent as the event ${text}, which strict clients do not know.`],
  stalling: ['warning', (text) => `The stream has the comment ${text}, on which Gemini CLI stalls.`],
} satisfies Signs;

const hasNoData = (text: string): string =>
  `The event ${text} has no data. That is legal, but a few clients try to parse it.`;

const LEGAL = {
  fields: ['info', hasNoData, 'parsesBareFields'],
  name: ['info', hasNoData, 'parsesBareNames'],
  comment: [
    'info',
    (text) =>
      `The comment ${text} is followed by a blank line. That is legal, but a few clients parse it as an empty event.`,
    'parsesEmptyEvents',
  ],
} satisfies Signs;

const ASIDE = {
  aside: [
    'info',
    (text) => `The event ${text} is not a chunk: it has no choices, so a strict client refuses it.`,
    'checksEveryEvent',
  ],
} satisfies Signs;

/** A gateway's own news, such as progress or cost, in a stream whose events have no types to tell it by. */
function asideIn({ json, name, data }: StreamEvent, { request, note }: RuleReply): string | undefined {
  if (dialectOf(request.api).streamsAs !== 'events' || !isObject(json) || json.usage || data === '{}') return undefined;
  if (apiOfEvent(json, name) || carriedError(json, name)) return undefined;
  note?.(ASIDE.aside, quoted(data ?? ''));
  return `: ${data?.replaceAll('\n', ' ')}`;
}

/** Comments or nothing, closed by the blank line on which some clients dispatch an empty event. */
const EMPTY_EVENT = /^(:[^\r\n]*(\r\n|\n|\r(?!\n)))*(\r\n|\n|\r)$/;

const ONLY_FIELDS = /^((retry:|id:|event: ?(ping|keep.?alive|heartbeat)\b)[^\r\n]*[\r\n]+)+$/;

const KEEPALIVE_TYPE = /^(\w+\.)?(keep[-_]?alive|heartbeat)$/i;

/** The words of a keep-alive that a client could take for an event. */
function keepaliveIn(event: StreamEvent, { request, note }: RuleReply): string | undefined {
  const { data, json, name } = event;
  const { stallsOnComments, signOfLife } = mendingOf(request.api);
  const hasTypedEvents = dialectOf(request.api).streamsAs === 'named events';
  if (data === null && ONLY_FIELDS.test(event.raw)) {
    note?.(/^event:/m.test(event.raw) ? LEGAL.name : LEGAL.fields, quoted(event.raw.trim()));
    return `: ${event.raw.trim().replace(/[\r\n]+/g, ' ')}`;
  }
  if (data === null) {
    const comment = EMPTY_EVENT.test(event.raw) ? event.raw.trimEnd() : undefined;
    if (comment) note?.(stallsOnComments ? HARMFUL.stalling : LEGAL.comment, quoted(comment));
    return comment;
  }
  const isPing = json === null || data === '{}' || asObject(json).type === 'ping';
  if (!hasTypedEvents && isPing && /^data:/m.test(event.raw)) {
    note?.(HARMFUL.foreign, quoted(data));
    return ': ping';
  }
  // A client with a sign of life of its own waits for events, and a comment would not keep it.
  if (KEEPALIVE_TYPE.test(asString(asObject(json).type) ?? '') && !signOfLife?.(request.headers)) {
    note?.(HARMFUL.typed, quoted(data));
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
  options: z.object({
    asides: z.boolean().default(false).describe("Do the same with a gateway's own events, which are no chunks. Lossy."),
  }),
  safety: ({ asides }) => (asides ? 'lossy' : 'safe'),
  reply: (reply, { asides }) => ({
    event(event) {
      const comment = keepaliveIn(event, reply) ?? (asides ? asideIn(event, reply) : undefined);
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
    if (clientCopes(subject)) return tried(subject, rule).reports(HARMFUL);
    const asides = tried(subject, rule, { asides: true }).reports(ASIDE);
    return [...tried(subject, rule).reports({ ...HARMFUL, ...LEGAL }), ...asides];
  },
  examples: [
    ['Wrapped in data', 'error', ['data: : waiting\n\n', ...rest], { becomes: quiet }],
    [
      'An event of its own type',
      'warning',
      [CREATED, { type: 'response.keep_alive' }],
      { api: 'responses', becomes: [CREATED, ': ping\n'] },
    ],
    [
      'The same, sent to Codex',
      null,
      [CREATED, { type: 'keepalive' }],
      { api: 'responses', headers: [['user-agent', 'codex_cli_rs/1']] },
    ],
    ['A field with no data', 'info', ['retry: 3000\n\n', ...rest], { becomes: [': retry: 3000\n', ...rest] }],
    [
      'A field with no data, sent to openai-python',
      'warning',
      ['retry: 3000\n\n', ...rest],
      { headers: [['user-agent', 'OpenAI/Python 2.8']] },
    ],
    [
      'A name with no data, sent to openai-node',
      'warning',
      ['event: ping\n\n', ...rest],
      { headers: [['user-agent', 'OpenAI/JS 6.9']] },
    ],
    ['A Messages ping', 'warning', [{ type: 'ping' }, ...rest]],
    [
      'Progress, sent to opencode',
      'warning',
      [{ tool: 'search' }, ...rest],
      { headers: [['user-agent', 'opencode/1.0']] },
    ],
    ['Progress, sent to another client', 'info', [{ tool: 'search' }, ...rest], { becomes: null }],
    [
      'An empty object',
      'warning',
      ['event: keepalive\ndata: {}\n\n', parts],
      { api: 'gemini', becomes: ['\n', parts] },
    ],
    ['A comment', 'info', [': waiting\r\n\r\n', ...rest], { becomes: quiet }],
    [
      'A comment, sent to openai-go',
      'warning',
      [': waiting\n\n', ...rest],
      { headers: [['user-agent', 'OpenAI/Go 3.8']] },
    ],
    ['A comment with no blank line', null, quiet],
    ['A comment on Gemini', 'warning', [': waiting\n\n', parts], { api: 'gemini', becomes: ['\n', parts] }],
  ],
});

export const keepaliveEvent = faultOf(check);
