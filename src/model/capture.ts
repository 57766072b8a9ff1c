import { type HeaderList, headerValue } from './headers';
import type { Loss } from './prompt';

export type { Api } from './apis';

export type Outcome = 'open' | 'complete' | 'client-aborted' | 'upstream-failed' | 'interrupted';

/** On `websocket`, a Responses call is one exchange, and each chunk of its bodies is one message. */
export type Transport = 'http/1.1' | 'h2' | 'websocket';

/** The transport of a message with these headers. A call that comes by WebSocket goes on over HTTP if it is translated. */
export function transportOf(transport: Transport, headers: HeaderList): Transport {
  const wentOn = transport === 'websocket' && headerValue(headers, 'content-type') && !headerValue(headers, 'upgrade');
  return wentOn ? 'http/1.1' : transport;
}

/** One read from the wire. Every `at` in a capture is milliseconds since `Capture.startedAt`. */
export interface Chunk {
  size: number;
  at: number;
}

/** Bytes that passed but were not kept. `offset` is where in `Body.bytes` they are missing. */
export interface Gap {
  offset: number;
  size: number;
}

/** Bytes as they arrived, still content-encoded. The chunk sizes add up to their length. */
export interface Body {
  bytes: Uint8Array;
  chunks: Chunk[];
  gaps: Gap[];
}

export interface RequestHead {
  method: string;
  /** The absolute URL on the upstream. */
  url: string;
  headers: HeaderList;
}

export interface ResponseHead {
  status: number;
  statusText: string;
  headers: HeaderList;
  at: number;
}

export type CapturedRequest = RequestHead & { body: Body };
export type CapturedResponse = ResponseHead & { body: Body };

/** The client sends `request`, the server gets `forwarded` and answers `response`, the client gets `delivered`. */
export type Side = 'request' | 'forwarded' | 'response' | 'delivered';
export type Leg = 'request' | 'reply';

/** What one rule did to one leg. An edit made at a breakpoint has the rule `breakpoint`. */
export interface Change {
  rule: string;
  leg: Leg;
  count: number;
  /** The first few places edited: JSON paths, header names or event numbers. */
  places: string[];
}

/** Something that one leg lost on its way. With no `rule`, translation lost it. */
export interface CapturedLoss extends Loss {
  leg: Leg;
  rule?: string;
}

/** When and why a request was sent to the server. */
export interface Sending {
  at: number;
  /** In plain words, such as "The server refused `store`, so it was left out." Empty for the first attempt. */
  why: string;
}

/** One request to the server, and what came of it. */
export interface Attempt extends Sending {
  request: CapturedRequest;
  /** Null when no reply began. */
  response: CapturedResponse | null;
  /** Why the connection failed or was cut. */
  failure: string | null;
  /** All that sets its request apart from the client's. */
  changes: Change[];
}

/** Which of the user's servers a request left by. A resend takes the same way, with its password and rules. */
export interface WayOut {
  route: string | null;
  /** Of that route or of the upstream, masked. Null when the client named the server itself, as in a tunnel. */
  baseUrl: string | null;
}

/** Something the user should know about how the exchange was handled. */
export interface Note {
  kind: 'rule-failed' | 'signed' | 'unread' | 'recall-missed' | 'imported' | 'masked' | 'key-gone' | 'resent';
  message: string;
  rule?: string;
}

/** A message on a WebSocket that does not carry model calls. */
export interface SocketMessage {
  from: 'client' | 'server';
  binary: boolean;
  bytes: Uint8Array;
  at: number;
}

/** The record of one exchange. Everything else is derived from it. Credentials are already masked. */
export interface Capture extends WayOut {
  /** Epoch milliseconds. */
  startedAt: number;
  duration: number | null;
  transport: Transport;
  request: CapturedRequest;
  /** Null unless the request was changed on its way. */
  forwarded: CapturedRequest | null;
  response: CapturedResponse | null;
  /** Null unless the reply was changed on its way, or the proxy itself answered. */
  delivered: CapturedResponse | null;
  messages: SocketMessage[];
  outcome: Outcome;
  /** Why the connection failed or was cut. */
  failure: string | null;
  changes: Change[];
  notes: Note[];
  losses: CapturedLoss[];
  /**
   * `forwarded` and `response` are the attempt that the client's reply came from: the one that worked, or else the
   * first. These are the rest, oldest first. `attemptsOf` gives them all.
   */
  otherAttempts: Attempt[];
  /** Of the attempt that the client's reply came from. Null when that is the first. */
  retry: Sending | null;
}

/** The rest of a capture that went straight to its server, once, and lost nothing. */
export const SENT_ONCE = { baseUrl: null, losses: [], otherAttempts: [], retry: null } satisfies Partial<Capture>;

export const serverSaw = (capture: Capture): CapturedRequest => capture.forwarded ?? capture.request;
export const clientSaw = (capture: Capture): CapturedResponse | null => capture.delivered ?? capture.response;

/** Every attempt, oldest first. There is none when Midstream answered by itself. */
export function attemptsOf(capture: Capture): Attempt[] {
  const { response, forwarded, failure, outcome, otherAttempts, retry } = capture;
  const wasSent = response !== null || forwarded !== null || outcome === 'upstream-failed' || !capture.delivered;
  if (!wasSent) return otherAttempts;
  const changes = capture.changes.filter(({ leg }) => leg === 'request');
  const answering = { ...(retry ?? { at: 0, why: '' }), request: serverSaw(capture), response, failure, changes };
  return [answering, ...otherAttempts].sort((a, b) => a.at - b.at);
}

/** A body that arrived in one piece. */
export function wholeBody(bytes: Uint8Array, at = 0): Body {
  return { bytes, chunks: bytes.length ? [{ size: bytes.length, at }] : [], gaps: [] };
}

export function* chunksOf(body: Body): Generator<{ bytes: Uint8Array; at: number }> {
  let offset = 0;
  for (const { size, at } of body.chunks) {
    yield { bytes: body.bytes.subarray(offset, offset + size), at };
    offset += size;
  }
}

/** The bytes of its bodies and messages. */
export const sizeOfCapture = ({ request, forwarded, response, delivered, messages }: Capture): number =>
  [request.body, forwarded?.body, response?.body, delivered?.body, ...messages].reduce(
    (sum, each) => sum + (each?.bytes.length ?? 0),
    0,
  );
