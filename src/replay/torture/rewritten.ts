import { decodeRequest } from '../../apis';
import { BlockEventReader } from '../../apis/common/replies/block-events';
import type { ReplyContext, ReplyForm } from '../../apis/common/replies/reply-form';
import { DIALECTS } from '../../apis/dialects';
import { answerIn, type BlockEvent, type Failure, withWords } from '../../model/block-event';
import type { CapturedResponse } from '../../model/capture';
import { withHeader } from '../../model/headers';
import { asObject } from '../../model/json';
import { utf8 } from '../../wire/text';
import { type Maker, type Original, type Varied, withChunks } from './variation';

// Replies that are written anew from the recorded one's block events, in its own API or another.

type ModelApi = Original['api'];

const OVERLOADED: Failure = { kind: 'overloaded', status: 503, message: 'The server is overloaded.' };
const OVERFLOW: Failure = { kind: 'overflow', status: 400, message: 'The request exceeds the available context size.' };

function formOf(api: ModelApi): ReplyForm | null {
  const dialect = DIALECTS[api];
  return 'replies' in dialect ? dialect.replies : null;
}

function eventsOf({ api, reply }: Original): BlockEvent[] {
  const events: BlockEvent[] = [];
  const reader = new BlockEventReader(api, reply, (event) => events.push(event));
  reader.push(reply.body.bytes);
  reader.end(true);
  return events;
}

const typed = (reply: CapturedResponse, type: string, chunks: string[], status = reply.status): Varied => ({
  ...withChunks(reply, chunks),
  status,
  headers: withHeader(reply.headers, 'content-type', type),
});

function failing({ reply }: Original, api: ModelApi, failure: Failure, status?: number): Varied {
  const written = DIALECTS[api].writeError(failure);
  return typed(reply, 'application/json', [JSON.stringify(written.body)], status ?? written.status);
}

/** In the form that the request asks for, unless `streamed` says. */
function written(original: Original, api: ModelApi, events: BlockEvent[], streamed?: boolean): Varied | null {
  const { request, reply, random, framing } = original;
  const form = formOf(api);
  if (!form || framing === 'messages') return null;
  const { json, prompt } = decodeRequest(api, request);
  const model = prompt?.model ?? 'model';
  const context: ReplyContext = { unique: `v${random(1e9)}`, now: 0, url: request.url, body: asObject(json), model };
  const [first] = events;
  if (first?.type === 'fail') return failing(original, api, first.failure);
  if (streamed ?? prompt?.stream) {
    const writer = form.stream(context);
    return typed(
      reply,
      writer.contentType,
      events.map((event) => writer.write(event)),
    );
  }
  const [answer, last] = [answerIn(events), events.at(-1)];
  if (answer) return typed(reply, 'application/json', [form.whole(answer, context)]);
  return last?.type === 'fail' ? failing(original, api, last.failure) : null;
}

const isStream = ({ framing, frames }: Original): boolean => framing !== 'whole' && frames.length > 1;
const firstHalf = <T>(items: T[]): T[] => items.slice(0, Math.ceil(items.length / 2) - Number(items.length === 3));
const halfSent = ({ reply, frames }: Original): Varied =>
  withChunks(
    reply,
    firstHalf(frames).map(({ bytes }) => bytes),
  );

/** Half of the deltas, and the block that they end in closed where it stands. */
function stoppedHalfway(original: Original, reason: 'length' | 'filtered'): Varied | null {
  const events = eventsOf(original);
  const deltas = events.filter(({ type }) => type === 'delta');
  const last = firstHalf(deltas).at(-1);
  if (!last || deltas.length < 2 || !isStream(original)) return null;
  const sent = events.slice(0, events.indexOf(last) + 1);
  const opened = sent.findLastIndex(({ type }) => type === 'open');
  const open = sent[opened];
  if (open?.type !== 'open') return null;
  const words = sent
    .slice(opened)
    .map((event) => (event.type === 'delta' ? event.text : ''))
    .join('');
  const close: BlockEvent = { type: 'close', block: withWords(open.block, words) };
  return written(
    original,
    original.api,
    [...sent, close, { type: 'end', reason, usage: { input: 1, output: 1 } }],
    true,
  );
}

function withBrokenEvent(original: Original): Varied | null {
  const { reply, frames, framing } = original;
  const broken = firstHalf(frames.filter(({ json }) => json !== undefined)).at(-1);
  if (!broken?.data || framing === 'eventstream' || framing === 'json-array') return null;
  const { data } = broken;
  const cutShort = utf8(broken.bytes).replace(data, () => data.slice(0, data.length >> 1));
  return withChunks(
    reply,
    frames.map((frame) => (frame === broken ? cutShort : frame.bytes)),
  );
}

const fault = (name: string, description: string, make: Maker['make']): Maker => ({
  name,
  kind: 'fault',
  description,
  changesEvents: true,
  make: (original) => (original.reply.status < 400 ? make(original) : null),
});

const overHttp =
  (make: Maker['make']): Maker['make'] =>
  (original) =>
    original.framing === 'messages' ? null : make(original);

export const ENDING_FAULTS: Maker[] = [
  fault('connection-cut', 'The connection is dropped halfway', (original) =>
    isStream(original) ? { ...halfSent(original), cut: true } : null,
  ),
  fault(
    'stream-unterminated',
    'The stream ends cleanly halfway',
    overHttp((original) => (isStream(original) ? halfSent(original) : null)),
  ),
  fault('error-in-stream', 'An error comes halfway through a stream', (original) => {
    const events: BlockEvent[] = [...firstHalf(eventsOf(original)), { type: 'fail', failure: OVERLOADED }];
    return isStream(original) ? written(original, original.api, events, true) : null;
  }),
  fault(
    'error-inside-200',
    'The body is an error, under the status 200',
    overHttp((original) => failing(original, original.api, OVERLOADED, 200)),
  ),
  fault(
    'context-overflow',
    'The request is refused as too long',
    overHttp((original) => failing(original, original.api, OVERFLOW)),
  ),
  fault(
    'empty-reply',
    'The body is empty',
    overHttp(({ reply }) => withChunks(reply, [])),
  ),
  fault('reply-unreadable', "One event's JSON is cut short", withBrokenEvent),
  fault('reply-in-other-form', 'A request for a stream gets a whole reply, or the reverse', (original) =>
    written(original, original.api, eventsOf(original), !isStream(original)),
  ),
  fault('output-cut-by-limit', 'The reply stops halfway, at the token limit', (original) =>
    stoppedHalfway(original, 'length'),
  ),
  fault('reply-withheld', 'The reply stops halfway, at a content filter', (original) =>
    stoppedHalfway(original, 'filtered'),
  ),
];

export const OTHER_APIS: Maker[] = (Object.keys(DIALECTS) as ModelApi[])
  .filter((api) => formOf(api))
  .map((api) => ({
    name: `as-${api}`,
    kind: 'api',
    api,
    description: `Requests in the API ${api} get the recorded replies in that API, in order`,
    changesEvents: true,
    make: (original) => (original.api === api ? null : written(original, api, eventsOf(original))),
  }));
