import { z } from 'zod';
import { apiOfUrl } from '../../apis';
import { keepChunksTogether, wantsOneChoice } from '../../apis/chat/faults/chunk-identity';
import { BlockEventReader, withoutServerCalls } from '../../apis/common/replies/block-events';
import { ownFailure } from '../../apis/common/replies/failure';
import { areWholeArguments } from '../../apis/common/replies/reply-form';
import { apiOfEvent, envelopeOf } from '../../apis/detect';
import { DIALECTS, dialectOf } from '../../apis/dialects';
import { API_TITLES } from '../../model/apis';
import { isCall } from '../../model/block';
import { answerIn, type BlockEvent, type Failure } from '../../model/block-event';
import { type Api, clientSaw } from '../../model/capture';
import type { DecodedResponse, Subject } from '../../model/decoded';
import { type HeaderList, headerValue, withoutHeaders } from '../../model/headers';
import { asObject, type JsonObject } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { isServerApi } from '../../model/server';
import { framingOf } from '../../wire/framers';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { chunk, completion, DONE } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { atFrame, endedAnswerOf, isSecondHand, isStream, quoted, requestOf } from '../support/answer';
import { promptAnswered } from './support/declared-tools';
import { idMaker } from './support/ids';

const hasLines = (api: Api): boolean => dialectOf(api).streamsAs === 'lines';

/** Its API's default counts only for a whole request, and not for an excerpt. */
function asksForStream({ stream, model }: JsonObject, prompt: () => Prompt | null): boolean | undefined {
  if (typeof stream === 'boolean') return stream;
  const read = model === undefined ? null : prompt();
  return read?.messages.length ? read.stream : undefined;
}

/** Where arguments have to be written as an object, broken ones would pass for none. */
function failureOf(events: BlockEvent[], parsesArguments: boolean): Failure | undefined {
  const ending = events.at(-1);
  if (ending?.type === 'fail') return ending.failure;
  const calls = parsesArguments && ending?.type === 'end' && ending.reason === 'calls' ? answerIn(events)?.blocks : [];
  const broken = calls?.filter(isCall).find((call) => !areWholeArguments(call.arguments));
  return broken && ownFailure(502, `The model called ${broken.name} with arguments that are not a JSON object.`);
}

/** Reads all of a reply, in any form and API, and writes it again as the client asked for it. */
function converting({ request, status, headers }: RuleReply, asStream: boolean): ReplyRewriter['convert'] {
  const { api, url, body } = request;
  const dialect = isServerApi(api) ? DIALECTS[api] : undefined;
  return (bytes, clean) => {
    const events: BlockEvent[] = [];
    const reader = new BlockEventReader(
      api,
      { status, headers: withoutHeaders(headers, 'content-encoding') },
      withoutServerCalls((event) => events.push(event)),
    );
    reader.push(bytes);
    reader.end(clean);
    if (!dialect || reader.reply.choices.length > 1) return undefined;
    const failure = failureOf(events, dialect.replies.parsesArguments(asStream));
    if (failure) {
      const error = dialect.writeError(failure);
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

const document = completion({ content: 'Hi' });
const stream = [chunk({ role: 'assistant', content: 'Hi' }, 'stop'), DONE];
const choices = ['A', 'B'].map((content) => ({ message: { content }, finish_reason: 'stop' }));

const rule = defineReplyRule({
  id: 'match-stream-setting',
  title: 'Stream a reply, or not, as the client asked',
  description:
    "For a server that ignores the request's stream field. The reply is held until it is whole, and written again " +
    "in the other form. Lossy: it keeps text, reasoning, calls and usage, but not the server's other fields. " +
    'A stream that only has the wrong content type gets the right one, and is not held.',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  safety: 'lossy',
  options: z.object({
    always: z
      .boolean()
      .default(false)
      .describe('Do so for every reply: for a server that wraps it wrongly, or answers in another API.'),
  }),
  reply(reply, { always }) {
    const { api, body } = reply.request;
    const wantsStream = asksForStream(body, () => promptAnswered(reply));
    if (reply.status !== 200 || body.model === undefined || body.type || wantsStream === undefined) return null;
    if (always || wantsStream !== reply.streamed) return { convert: converting(reply, wantsStream) };
    const isMislabelled =
      wantsStream && !hasLines(api) && framingOf(headerValue(reply.headers, 'content-type')) === 'whole';
    return isMislabelled ? { headers: { 'content-type': 'text/event-stream' } } : null;
  },
});

const ALWAYS = [{ rule: rule.id, options: { always: true } }];

/** What is wrong with the way in which a reply is packed. */
function misfitOf(api: Api, answer: DecodedResponse, wantsStream: boolean, type: string): string | undefined {
  const { framing, frames } = answer;
  if (wantsStream && hasLines(api))
    return framing === 'sse' ? 'The stream has `data:` events, where this API has plain JSON lines' : undefined;
  if (wantsStream !== isStream(answer))
    return `The request asks for ${wantsStream ? 'a stream, but the reply is one document' : 'no stream, but the reply is one'}`;
  if (framing === 'ndjson') return 'The stream is plain JSON lines, with no `data:` prefix to make them events';
  const envelope = !wantsStream && envelopeOf(asObject(frames[0]?.json));
  if (envelope) return `The reply is wrapped in an envelope, under \`${envelope}\``;
  if (!wantsStream && frames[0]?.data?.trimEnd().endsWith('[DONE]'))
    return 'The JSON of the reply has `[DONE]` after it';
  const isLabelled = (framingOf(type) === 'sse') === wantsStream;
  return isLabelled
    ? undefined
    : `The reply is ${wantsStream ? 'a' : 'no'} stream, but its Content-Type is ${quoted(type)}`;
}

function inPacking(subject: Subject, answer: DecodedResponse): Report[] {
  const { api, capture, request } = subject;
  const type = headerValue(clientSaw(capture)?.headers ?? [], 'content-type') ?? '';
  const wantsStream = asksForStream(requestOf(subject), () => request.prompt);
  const misfit =
    wantsStream !== undefined && capture.transport !== 'websocket' && misfitOf(api, answer, wantsStream, type);
  if (!misfit) return [];
  // The rule acts by itself only on what the head and the first bytes show.
  const seemsStreamed = framingOf(type) !== 'whole' || isStream(answer);
  const shows = seemsStreamed !== wantsStream || (answer.framing === 'sse' && !hasLines(api));
  return [{ severity: 'warning', message: `${misfit}.`, place: atFrame(0), fix: shows ? [{ rule: rule.id }] : ALWAYS }];
}

const asJson: HeaderList = [['content-type', 'application/json']];
const asking = (streams: boolean): { request: { model: string; stream: boolean } } => ({
  request: { model: 'm', stream: streams },
});

const check = defineReplyCheck({
  id: 'reply-in-other-form',
  title: 'A reply in another form than was asked for',
  description:
    "A gateway passed on its upstream's own API, ignored the request's stream field, wrapped the reply wrongly, or made a choice of each block.",
  affects: 'Midstream shows the blocks, but the client finds none: it reports an empty reply or a parse error.',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'ollama'],
  rule,
  run(subject) {
    const { api, capture } = subject;
    const answer = isSecondHand(capture) ? null : endedAnswerOf(subject);
    const first = answer?.frames.find(({ json }) => json);
    const spoken = first && apiOfEvent(asObject(first.json), first.name);
    // An API that was told from the request's shape is only a guess.
    if (!answer || apiOfUrl(capture.request.url) !== api) return [];
    if (!spoken) return answer.reply.choices[0].blocks.length > 0 ? inPacking(subject, answer) : [];
    const place = atFrame(first.index);
    const body = requestOf(subject);
    if (spoken !== api) {
      const message = `The request is for ${API_TITLES[api]}, but the reply is in the form of ${API_TITLES[spoken]}.`;
      return [{ severity: 'error', message, place, fix: rule.apis.includes(api) && body.model ? ALWAYS : undefined }];
    }
    const { length } = answer.reply.choices;
    if (wantsOneChoice(body) && length > 1) {
      const message = `The request asks for one choice, but the reply is spread over ${length}.`;
      const affects = 'Most clients read only the first, and miss the rest.';
      return [{ severity: 'warning', message, affects, place, fix: tried(subject, keepChunksTogether).fix }];
    }
    return inPacking(subject, answer);
  },
  examples: [
    ['Chunks on Messages', 'error', stream, { api: 'anthropic', ...asking(true) }],
    ['No stream', 'warning', whole(document), asking(true)],
    ['A document labelled as a stream', 'warning', [JSON.stringify(document)], asking(true)],
    ['A stream labelled as JSON', 'warning', { events: stream, headers: asJson }, asking(true)],
    ['An envelope', 'warning', whole({ data: document, success: true }), asking(false)],
    ['[DONE] after a document', 'warning', [JSON.stringify(document), DONE], asking(false)],
    ['A stream that was not asked for', 'warning', stream, asking(false)],
    ['A choice for each block', 'warning', whole({ choices }), { request: { messages: [] } }],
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
