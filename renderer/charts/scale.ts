/** Round values from 0 up to `most`, at most `count` steps apart. */
export function ticksTo(most: number, count: number): number[] {
  if (!(most > 0)) return [0];
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power * count >= most) ?? 10);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);
}

export const percent = (value: number, whole: number): string => `${whole > 0 ? (100 * value) / whole : 0}%`;

export interface Span {
  startedAt: number;
  duration: number | null;
}

/** A pause longer than this is a person reading, and would squeeze every bar to nothing. */
const LONGEST_PAUSE = 10_000;
const SHORTENED_PAUSE = 1000;

/** Where each span starts on an axis without long pauses, and how long the pause before it was, if it was cut. */
export function withoutPauses(spans: readonly Span[]): { starts: { at: number; pause: number }[]; length: number } {
  let origin = spans.reduce((earliest, { startedAt }) => Math.min(earliest, startedAt), Number.POSITIVE_INFINITY);
  let length = 0;
  const starts = spans.map(({ startedAt, duration }) => {
    const gap = startedAt - origin - length;
    const pause = gap > LONGEST_PAUSE ? gap : 0;
    if (pause) origin += pause - SHORTENED_PAUSE;
    const at = Math.max(0, startedAt - origin);
    length = Math.max(length, at + (duration ?? 0));
    return { at, pause };
  });
  return { starts, length };
}
