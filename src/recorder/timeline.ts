import { clientSaw } from '../model/capture';
import type { Decoded } from '../model/decoded';
import type { TimedFrame } from '../model/frame';
import type { StreamTimeline } from '../service/captures';
import { firstTokenAt } from './summary';

const SHORTEST_STALL_MS = 1000;
/** A slow model is not a stalled one: a stall is this many times the stream's usual pause. */
const TIMES_USUAL = 5;

/** Comments and pings keep a connection alive and carry nothing. */
const carriesNews = ({ data, name }: TimedFrame): boolean => data !== null && name !== 'ping' && name !== 'keepalive';

export function timelineOf({ capture, response }: Decoded): StreamTimeline {
  const first = firstTokenAt(response?.reply);
  const frames = response?.frames ?? [];
  const moments = frames.filter((frame) => first !== null && frame.at >= first && carriesNews(frame));
  const pauses = moments
    .slice(1)
    .map(({ at, index }, before) => ({ from: moments[before]?.at ?? at, to: at, frame: index }));
  const last = moments.at(-1);
  if (last && capture.duration !== null && !response?.reply.terminated) {
    pauses.push({ from: last.at, to: capture.duration, frame: last.index });
  }
  const lengths = Float64Array.from(pauses, ({ from, to }) => to - from).sort();
  const usual = lengths.length > 2 ? (lengths[(lengths.length - 1) >> 1] ?? 0) : 0;
  return {
    headAt: clientSaw(capture)?.at ?? null,
    firstTokenAt: first,
    duration: capture.duration,
    stalls: pauses.filter(({ from, to }) => to - from >= Math.max(SHORTEST_STALL_MS, usual * TIMES_USUAL)),
  };
}
