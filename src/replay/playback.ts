import { setImmediate, setTimeout } from 'node:timers/promises';
import { type Body, type CapturedResponse, chunksOf } from '../model/capture';
import type { HeaderList } from '../model/headers';
import { decompressed, framesOf, type Piece } from '../wire/bodies';
import type { Take } from './takes';

/** What to do wrong on purpose. Events are counted as the inspector numbers them. */
export interface Faults {
  /** Drop the connection after this many events. */
  cutAfter?: number;
  /** Send nothing more after this many events, for `stallMs` or else until the client leaves. */
  stallAfter?: number;
  stallMs?: number;
  /** Answer this many requests with 429 before the first real reply. */
  rateLimit?: number;
  /** Send the body in chunks of this many bytes, in place of the recorded ones. */
  chunkSize?: number;
  /** Also end a chunk at each of these byte offsets. */
  splitAt?: number[];
}

export interface Step extends Piece {
  /** Milliseconds to wait before it, besides the recorded time. */
  stall?: number;
}

/** A reply, ready to play. */
export interface Playback {
  headers: HeaderList;
  steps: Step[];
  cut: boolean;
}

/** The longest wait that a timer takes. */
const FOREVER = 2 ** 31 - 1;

/** A client that meets the cut before it has read what came may lose that too. */
const GRACE_MS = 2000;

/** The steps between the end of a reply and the cut. */
export const graceOf = ({ awaitsClient }: Take): Step[] =>
  awaitsClient ? [{ bytes: new Uint8Array(), at: 0, stall: GRACE_MS }] : [];

/** The chunks of a body, cut again at `offsets`. Each piece has the time of the chunk that held its last byte. */
function recut(body: Body, offsets: number[], keepRecorded: boolean): (Piece & { offset: number })[] {
  let end = 0;
  const recorded = body.chunks.map(({ size, at }) => {
    end += size;
    return { end, at };
  });
  const ends = new Set([...offsets, ...(keepRecorded ? recorded.map((chunk) => chunk.end) : [end])]);
  let offset = 0;
  let chunk = 0;
  return [...ends]
    .filter((at) => at > 0 && at <= end)
    .sort((a, b) => a - b)
    .map((to) => {
      while ((recorded[chunk]?.end ?? to) < to) chunk++;
      const piece = { offset, bytes: body.bytes.subarray(offset, to), at: recorded[chunk]?.at ?? 0 };
      offset = to;
      return piece;
    });
}

export function playbackOf(take: Take, recorded: CapturedResponse, faults: Faults): Playback {
  const { socket, cut: failed } = take;
  const { cutAfter, stallAfter, stallMs = FOREVER } = faults;
  // A WebSocket message is only whole or absent.
  const { chunkSize, splitAt = [] } = socket ? ({} as Faults) : faults;
  if ((cutAfter ?? stallAfter ?? chunkSize ?? splitAt[0]) === undefined) {
    return { headers: recorded.headers, steps: [...chunksOf(recorded.body), ...graceOf(take)], cut: failed };
  }
  const reply = decompressed(recorded);
  const { length } = reply.body.bytes;
  const { frames } = framesOf(reply, socket ? 'websocket' : 'http/1.1');
  const offsetAfter = (events?: number): number =>
    events === undefined ? Infinity : (frames[events]?.offset ?? length);
  const [cutAt, stallAt] = [offsetAfter(cutAfter), offsetAfter(stallAfter)];
  const regular = chunkSize ? Array.from({ length: length / chunkSize }, (_, index) => (index + 1) * chunkSize) : [];
  const pieces = recut(reply.body, [...regular, ...splitAt, cutAt, stallAt], !chunkSize);
  const end = { offset: length, bytes: new Uint8Array(), at: 0 };
  const steps = [...pieces, end]
    .filter(({ offset }) => offset < cutAt)
    .map(({ offset, bytes, at }) => ({ bytes, at, stall: offset === stallAt ? stallMs : undefined }));
  if (cutAfter !== undefined) return { headers: reply.headers, steps, cut: true };
  return { headers: reply.headers, steps: [...steps, ...graceOf(take)], cut: failed };
}

/** Waits until `at` milliseconds of the recording have passed. At speed 0 it only lets the last write leave. */
export type Clock = (step: { at: number; stall?: number }) => Promise<void>;

export function startClock(speed: number, signal: AbortSignal): Clock {
  let start = performance.now();
  return async ({ at, stall }) => {
    if (stall) {
      await setTimeout(stall, undefined, { signal });
      start += stall;
    }
    const wait = speed > 0 ? Math.min(start + at / speed - performance.now(), FOREVER) : 0;
    await (wait > 0 ? setTimeout(wait, undefined, { signal }) : setImmediate(undefined, { signal }));
  };
}
