import type { Json } from './json';

/** `whole` is one frame for the body, and `messages` one for each WebSocket message. */
export type Framing = 'sse' | 'ndjson' | 'json-array' | 'eventstream' | 'messages' | 'whole';

/** One event of a stream. The frames of a body, joined, equal the body, however it was chunked. */
export interface Frame {
  /** Counts from 0. People see `index + 1` as the event number. */
  index: number;
  offset: number;
  bytes: Uint8Array;
  /** The SSE `event:` name or the event stream's event type. */
  name: string | null;
  /** The payload. Null for a comment, a blank line or punctuation. */
  data: string | null;
  /** `data` parsed, or undefined when it is not JSON. */
  json: Json | undefined;
  /** False when the body ended before the frame's terminator. */
  complete: boolean;
  /** Why the frame could not be read: a bad checksum, or a limit. */
  problem?: string;
}

/** A frame with the arrival time of the chunk that completed it. */
export type TimedFrame = Frame & { at: number };

export interface Framer {
  push(chunk: Uint8Array): Frame[];
  end(): Frame[];
}
