import type { HeaderList } from './headers';

/** `http` is traffic that is not a model call. */
export type Api = 'chat' | 'responses' | 'anthropic' | 'gemini' | 'ollama' | 'bedrock' | 'http';
export type Outcome = 'open' | 'complete' | 'client-aborted' | 'upstream-failed' | 'interrupted';

/** On `websocket`, a Responses call is one exchange, and each chunk of its bodies is one message. */
export type Transport = 'http/1.1' | 'h2' | 'websocket';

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

/** Something the user should know about how the exchange was handled. */
export interface Note {
  kind: 'rule-failed' | 'signed' | 'unread' | 'recall-missed' | 'imported';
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

/** The record of one exchange. Everything else is derived from it. Credentials in heads are already masked. */
export interface Capture {
  /** Epoch milliseconds. */
  startedAt: number;
  duration: number | null;
  transport: Transport;
  route: string | null;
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
}

export const serverSaw = (capture: Capture): CapturedRequest => capture.forwarded ?? capture.request;
export const clientSaw = (capture: Capture): CapturedResponse | null => capture.delivered ?? capture.response;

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
