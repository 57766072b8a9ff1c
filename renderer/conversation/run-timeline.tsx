import './run-timeline.css';
import { type KeyboardEvent, memo, type PointerEvent, type ReactNode, useMemo, useState } from 'react';
import type { TurnOutline } from '../../src/service/conversations';
import { stackedPaths } from '../charts/columns';
import { percent } from '../charts/scale';
import { formatCompact, formatDuration, formatPercent } from '../ui/format';
import { useNow } from '../ui/use-now';
import { useWidth } from '../ui/use-width';
import { MarkLane } from './mark-lane';
import { lanesOf } from './marks';
import { cachedShare, contextsOf, modelTime, sumOf, type TurnTime, timesOf } from './run-figures';
import { useLiveStalls } from './use-live-stalls';

/** Fewer turns than this keep the width that they would have among so many. */
const LEAST_SLOTS = 16;
/** A column this many times the usual is cut off, or one long build would flatten all the others. */
const TALLEST = 6;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

function ceilingOf(heights: number[]): number {
  const sorted = heights.filter(Boolean).sort((a, b) => a - b);
  return Math.min(sorted.at(-1) ?? 1, TALLEST * (sorted[Math.floor(sorted.length * 0.75)] ?? 1));
}

interface BandProps {
  layers: string[];
  columns: number[][];
  top: number;
  slots: number;
  /** The columns hang down. */
  hangs?: boolean;
}

const Band = memo(function Band({ layers, columns, top, slots, hangs }: BandProps): ReactNode {
  return (
    <svg
      className="run-band"
      data-hangs={hangs}
      aria-hidden
      viewBox={`0 ${-top} ${slots} ${top}`}
      preserveAspectRatio="none"
    >
      {stackedPaths(columns).map((path, at) => (
        <path key={at} data-part={layers[at]} d={path} />
      ))}
    </svg>
  );
});

function useBands(turns: TurnOutline[], times: TurnTime[], sizes: number[]): Omit<BandProps, 'slots'>[] {
  return useMemo(() => {
    const top = Math.max(ceilingOf(times.map(modelTime)), ceilingOf(times.map(({ tools }) => tools)));
    const context = turns.map((turn, at) => {
      const [size, share] = [sizes[at] ?? 0, cachedShare(turn) ?? 0];
      return [size * share, size * (1 - share)];
    });
    return [
      {
        layers: ['wait', 'stream', 'stall'],
        columns: times.map(({ wait, stream, stall }) => [wait, stream, stall]),
        top,
      },
      { layers: ['tools'], columns: times.map(({ tools }) => [tools]), top, hangs: true },
      { layers: ['cached', 'fresh'], columns: context, top: Math.max(1, ...sizes) },
    ];
  }, [turns, times, sizes]);
}

function readingsOf(turn: TurnOutline, time: TurnTime, size: string): [part: string, words: string][] {
  const share = cachedShare(turn);
  const timed = (words: string, ms: number): string | false => ms > 0 && `${words} ${formatDuration(ms)}`;
  const readings = {
    wait: timed('wait', time.wait),
    stream: timed('stream', time.stream),
    stall: timed('stall', time.stall),
    tools: timed('tools', time.tools),
    idle: timed('then idle', time.idle),
    fresh: size,
    cached: share !== null && `${formatPercent(share)} cached`,
  };
  return Object.entries(readings).flatMap(([part, words]) => (words ? [[part, words]] : []));
}

interface RunTimelineProps {
  turns: TurnOutline[];
  /** The open exchange. */
  current: number;
  /** The first and last turn that the transcript shows. */
  inView: [number, number];
  onGo(turn: number): void;
}

/** The whole run, a column for each turn. It is also the transcript's scroll bar. */
export function RunTimeline({ turns: outlines, current, inView: [first, last], onGo }: RunTimelineProps): ReactNode {
  const now = useNow(outlines.some(({ outcome }) => outcome === 'open'));
  const turns = useLiveStalls(outlines, now);
  const times = useMemo(() => timesOf(turns, now), [turns, now]);
  const { sizes, unit } = useMemo(() => contextsOf(turns), [turns]);
  const lanes = useMemo(() => lanesOf(turns), [turns]);
  const bands = useBands(turns, times, sizes);
  const [plot, width] = useWidth<HTMLDivElement>();
  const [pointed, setPointed] = useState<number | null>(null);
  // The last few turns cannot be scrolled to the top, so the one that was gone to counts while it is in view.
  const [visited, setVisited] = useState(() => outlines.findIndex(({ id }) => id === current));
  const cursor = visited >= first && visited <= last ? visited : first;

  const slots = Math.max(turns.length, LEAST_SLOTS);
  const within = (turn: number): number => Math.max(0, Math.min(turns.length - 1, turn));
  const go = (turn: number): void => {
    setVisited(turn);
    onGo(turn);
  };
  const point = ({ clientX, currentTarget, buttons }: PointerEvent): void => {
    const turn = within(Math.floor(((clientX - currentTarget.getBoundingClientRect().left) / width) * slots));
    setPointed(turn);
    if (buttons === 1) go(turn);
  };
  const step = (event: KeyboardEvent): void => {
    const by = KEY_STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    setPointed(null);
    go(within(cursor + by));
  };

  const shown = within(pointed ?? cursor);
  const [turn, time] = [turns[shown], times[shown]];
  const readings = turn && time ? readingsOf(turn, time, `${formatCompact(sizes[shown] ?? 0)} ${unit}`) : [];
  const totals = {
    Model: formatDuration(sumOf(times, modelTime)),
    Tools: formatDuration(sumOf(times, ({ tools }) => tools)),
    Context: formatCompact(sizes.findLast(Boolean) ?? 0),
  };
  return (
    <section className="run small" aria-label="Timeline of the run">
      <dl className="run-totals">
        {Object.entries(totals).map(([name, value]) => (
          <div key={name} className="run-label">
            <dt>{name}</dt>
            <dd className="number">{value}</dd>
          </div>
        ))}
      </dl>
      <div
        ref={plot}
        className="run-plot"
        role="slider"
        tabIndex={0}
        aria-label="Turn"
        aria-valuemin={1}
        aria-valuemax={turns.length}
        aria-valuenow={cursor + 1}
        aria-valuetext={`Turn ${shown + 1}: ${readings.map(([, words]) => words).join(', ')}`}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={() => setPointed(null)}
        onKeyDown={step}
      >
        <span className="run-view" style={{ left: percent(first, slots), width: percent(last - first + 1, slots) }} />
        {bands.map((band, at) => (
          <Band key={at} {...band} slots={slots} />
        ))}
        <span className="run-cursor" style={{ left: percent(shown + 0.5, slots) }} />
      </div>
      {lanes.map((lane) => (
        <MarkLane key={lane.title} {...lane} slots={slots} width={width} />
      ))}
      <strong className="run-label number">Turn {shown + 1}</strong>
      <ul className="row run-readings number">
        {readings.map(([part, words]) => (
          <li key={part} data-part={part}>
            {words}
          </li>
        ))}
      </ul>
    </section>
  );
}
