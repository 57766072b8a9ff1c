import { z } from 'zod';
import { apiOfUrl } from '../../apis';
import { keepChunksTogether } from '../../apis/chat/faults/chunk-identity';
import { BlockEventReader } from '../../apis/common/replies/block-events';
import { apiOfEvent } from '../../apis/detect';
import { DIALECTS } from '../../apis/dialects';
import { API_TITLES } from '../../model/apis';
import { answerIn, type BlockEvent } from '../../model/block-event';
import { clientSaw } from '../../model/capture';
import { headerValue, withoutHeaders } from '../../model/headers';
import { asObject } from '../../model/json';
import { isServerApi } from '../../model/server';
import { framingOf } from '../../wire/framers';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { chunk, completion, DONE } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { atFrame, endedAnswerOf, isSecondHand, isStream, requestOf } from '../support/answer';
import { asksForStream, promptAnswered } from './support/declared-tools';
import { idMaker } from './support/ids';

/** Reads all of a reply, in any form and API, and writes it again as the client asked for it. */
function converting({ request, status, headers }: RuleReply, asStream: boolean): ReplyRewriter['convert'] {
  const { api, url, body } = request;
  const dialect = isServerApi(api) ? DIALECTS[api] : undefined;
  return (bytes, clean) => {
    const events: BlockEvent[] = [];
    const reader = new BlockEventReader(
      api,
      { status, headers: withoutHeaders(headers, 'content-encoding') },
      (event) => events.push(event),
    );
    reader.push(bytes);
    reader.end(clean);
    const ending = events.at(-1);
    if (!dialect || reader.reply.choices.length > 1) return undefined;
    if (ending?.type === 'fail') {
      const error = dialect.writeError(ending.failure);
      return !asStream
        ? { status: error.status, contentType: 'application/json', body: JSON.stringify(error.body) }
        : undefined;
    }
    const now = Date.parse(headerValue(headers, 'date') ?? '') || 0;
    const context = { url, body, now, unique: idMaker(request)('').slice(1), model: String(body.model ?? '') };
    if (asStream) {
      const writer = dialect.replies.stream(context);
      return { status, contentType: writer.contentType, body: events.map((event) => writer.write(event)).join('') };
    }
    const answer = answerIn(events);
    return answer
      ? { status, contentType: 'application/json', body: dialect.replies.whole(answer, context) }
      : undefined;
  };
}

const document = whole(completion({ content: 'Hi' }));
const stream = [chunk({ role: 'assistant', content: 'Hi' }, 'stop'), DONE];
const choices = ['A', 'B'].map((content) => ({ message: { content }, finish_reason: 'stop' }));

const rule = defineReplyRule({
  id: 'match-stream-setting',
  title: 'Stream a reply, or not, as the client asked',
  description:
    "For a server that ignores the request's stream field. The reply is held until it is whole, and written again " +
    "in the other form. Lossy: it keeps text, reasoning, calls and usage, but not the server's other fields.",
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  safety: 'lossy',
  options: z.object({
    always: z
      .boolean()
      .default(false)
      .describe(
        'Do so for every reply: for a server whose content type hides the form, or that answers in another API.',
      ),
  }),
  reply(reply, { always }) {
    const { body } = reply.request;
    const wantsStream = asksForStream(body, () => promptAnswered(reply));
    const isCall = reply.status === 200 && body.model !== undefined && !body.type && wantsStream !== undefined;
    return isCall && (always || wantsStream !== reply.streamed) ? { convert: converting(reply, wantsStream) } : null;
  },
});

const ALWAYS = [{ rule: rule.id, options: { always: true } }];

const asking = (streams: boolean): { request: { model: string; stream: boolean } } => ({
  request: { model: 'm', stream: streams },
});

const check = defineReplyCheck({
  id: 'reply-in-other-form',
  title: 'A reply in another form than was asked for',
  description:
    "A gateway passed on its upstream's own API, ignored the request's stream field, or made a choice of each block.",
  affects: 'Midstream shows the blocks, but the client finds none: it reports an empty reply or a parse error.',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  rule,
  run(subject) {
    const { api, capture } = subject;
    const answer = isSecondHand(capture) ? null : endedAnswerOf(subject);
    const first = answer?.frames.find(({ json }) => json);
    const spoken = first && apiOfEvent(asObject(first.json), first.name);
    // An API that was told from the request's shape is only a guess.
    if (!answer || !spoken || apiOfUrl(capture.request.url) !== api) return [];
    const place = atFrame(first.index);
    const { model, n, messages } = requestOf(subject);
    if (spoken !== api) {
      const message = `The request is for ${API_TITLES[api]}, but the reply is in the form of ${API_TITLES[spoken]}.`;
      return [{ severity: 'error', message, place, fix: rule.apis.includes(api) && model ? ALWAYS : undefined }];
    }
    const { length } = answer.reply.choices;
    if (messages && (n ?? 1) === 1 && length > 1) {
      const message = `The request asks for one choice, but the reply is spread over ${length}.`;
      const affects = 'Most clients read only the first, and miss the rest.';
      return [{ severity: 'warning', message, affects, place, fix: tried(subject, keepChunksTogether).fix }];
    }
    const stream = asksForStream(requestOf(subject), () => subject.request.prompt);
    if (stream !== !isStream(answer) || capture.transport === 'websocket') return [];
    const message = `The request asks for ${stream ? 'a' : 'no'} stream, but the reply is ${stream ? 'one document' : 'a stream'}.`;
    // The rule acts on the form that the reply's head declares.
    const isDeclared =
      (framingOf(headerValue(clientSaw(capture)?.headers ?? [], 'content-type')) === 'whole') === stream;
    return [{ severity: 'warning', message, place, fix: isDeclared || !stream ? [{ rule: rule.id }] : ALWAYS }];
  },
  examples: [
    ['Chunks on Messages', 'error', stream, { api: 'anthropic', ...asking(true) }],
    ['No stream', 'warning', document, asking(true)],
    [
      'A document that is labelled as a stream',
      'warning',
      [JSON.stringify(completion({ content: 'Hi' }))],
      asking(true),
    ],
    ['A stream that was not asked for', 'warning', stream, asking(false)],
    ['A choice for each block', 'warning', whole({ choices }), { request: { messages: [] }, unrepairable: true }],
    [
      'A choice for each chunk',
      'warning',
      choices.map((choice, index) => ({ choices: [{ index, ...choice }] })),
      { request: { messages: [] } },
    ],
    ['A stream as asked', null, stream, { ...asking(true), becomes: null }],
  ],
});

export const otherForm = faultOf(check);
