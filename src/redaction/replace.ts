import { Buffer } from 'node:buffer';
import type {
  Body,
  Capture,
  CapturedRequest,
  CapturedResponse,
  Change,
  SocketMessage,
  Transport,
} from '../model/capture';
import type { Frame } from '../model/frame';
import { framesOf, type Message, readableBody, withPlainBody } from '../wire/bodies';
import { type OpenedText, openBytes, openFrame } from './opened-text';
import { type Namer, replaced, type Search } from './spans';
import { findInEvents } from './stream';

/** What to take out, and what to put in its place. */
export interface Replacement {
  search: Search;
  nameOf: Namer;
}

/** With log probabilities, a token is spelled again as numbers and among its alternatives. */
const withoutRespellings = (text: string): string =>
  text
    .replace(/("bytes":\s*)\[[\d,\s]+\]/g, '$1[]')
    .replace(/("top_logprobs":\s*)\[\s*(?:\{[^{}"]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^{}"]*)*\}[\s,]*)+\]/g, '$1[]');

/** The body with new bytes for its frames. A chunk that ended with a frame still does. */
function rebuilt(body: Body, frames: Frame[], replacements: Uint8Array[]): Body {
  const movedOffsets = (): ((offset: number) => number) => {
    let index = 0;
    let start = 0;
    return (offset) => {
      for (let frame = frames[index]; frame; frame = frames[++index]) {
        const size = replacements[index]?.length ?? 0;
        if (offset < frame.offset + frame.bytes.length) return start + Math.min(offset - frame.offset, size);
        start += size;
      }
      return start;
    };
  };
  const [chunkEnd, gapOffset] = [movedOffsets(), movedOffsets()];
  let oldEnd = 0;
  let newEnd = 0;
  const chunks = body.chunks.map(({ size, at }) => {
    const start = newEnd;
    oldEnd += size;
    newEnd = chunkEnd(oldEnd);
    return { size: newEnd - start, at };
  });
  return {
    bytes: Buffer.concat(replacements),
    chunks: chunks.filter(({ size }) => size > 0),
    gaps: body.gaps.map(({ offset, size }) => ({ offset: gapOffset(offset), size })),
  };
}

/** New bytes for each event that held a secret, and null for the others. */
function replacedInEvents(opened: OpenedText[], sse: boolean, { search, nameOf }: Replacement): (Uint8Array | null)[] {
  const texts = opened.map(({ text }) => text);
  const found = findInEvents(texts, sse, search);
  return opened.map(({ text, seal }, at) => {
    const spans = found[at] ?? [];
    if (spans.length === 0) return null;
    const redacted = replaced(text, spans, nameOf);
    return seal(redacted.includes('"logprob"') ? withoutRespellings(redacted) : redacted);
  });
}

/** The same message if its body holds no secret, and null if that cannot be read. A changed body is not compressed. */
export function replacedInBody<T extends Message>(
  message: T,
  transport: Transport,
  replacement: Replacement,
): T | null {
  const body = readableBody(message);
  if (!body) return null;
  const { framing, frames } = framesOf({ headers: message.headers, body }, transport);
  const opened = frames.map((frame) => openFrame(frame, framing));
  const changed = replacedInEvents(opened, framing === 'sse', replacement);
  if (changed.every((bytes) => bytes === null)) return message;
  const replacements = frames.map((frame, at) => changed[at] ?? frame.bytes);
  return withPlainBody(message, rebuilt(body, frames, replacements));
}

/** The message with a gap where its body was. */
export function withheld<T extends Message>(message: T): T {
  const gaps = [{ offset: 0, size: message.body.bytes.length }];
  return withPlainBody(message, { bytes: new Uint8Array(), chunks: [], gaps });
}

export function replacedInSocket(messages: SocketMessage[], replacement: Replacement): SocketMessage[] {
  const changed = new Map<SocketMessage, Uint8Array | null | undefined>();
  for (const sender of ['client', 'server']) {
    const sent = messages.filter(({ from }) => from === sender);
    const opened = sent.map(({ bytes }) => openBytes(bytes));
    const results = replacedInEvents(opened, false, replacement);
    for (const [at, message] of sent.entries()) changed.set(message, results[at]);
  }
  return messages.map((message) => {
    const bytes = changed.get(message);
    return bytes ? { ...message, bytes } : message;
  });
}

/** How to clean each kind of thing in a capture. */
export interface Cleaning {
  text(text: string): string;
  url(url: string): string;
  /** Its headers and body. */
  message<T extends Message>(message: T): T;
  socket(messages: SocketMessage[]): SocketMessage[];
}

/** Visits everything in a capture that came from outside. A new field of `Capture` that can quote traffic belongs here. */
export function cleaned(capture: Capture, clean: Cleaning): Capture {
  const request = (sent: CapturedRequest): CapturedRequest => ({ ...clean.message(sent), url: clean.url(sent.url) });
  const response = (reply: CapturedResponse | null): CapturedResponse | null =>
    reply && { ...clean.message(reply), statusText: clean.text(reply.statusText) };
  const changes = (made: Change[]): Change[] =>
    made.map((change) => ({ ...change, places: change.places.map((place) => clean.text(place)) }));
  return {
    ...capture,
    route: capture.route && clean.text(capture.route),
    baseUrl: capture.baseUrl && clean.url(capture.baseUrl),
    request: request(capture.request),
    forwarded: capture.forwarded && request(capture.forwarded),
    response: response(capture.response),
    delivered: response(capture.delivered),
    messages: clean.socket(capture.messages),
    failure: capture.failure && clean.text(capture.failure),
    changes: changes(capture.changes),
    notes: capture.notes.map((note) => ({ ...note, message: clean.text(note.message) })),
    losses: capture.losses.map((loss) => ({ ...loss, place: clean.text(loss.place), what: clean.text(loss.what) })),
    retry: capture.retry && { ...capture.retry, why: clean.text(capture.retry.why) },
    otherAttempts: capture.otherAttempts.map((attempt) => ({
      at: attempt.at,
      why: clean.text(attempt.why),
      request: request(attempt.request),
      response: response(attempt.response),
      failure: attempt.failure && clean.text(attempt.failure),
      changes: changes(attempt.changes),
    })),
  };
}
