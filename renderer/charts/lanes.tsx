import type { ReactNode } from 'react';
import { formatDuration } from '../ui/format';
import { percent, ticksTo } from './scale';

const TICKS = 5;
export const LANE_HEIGHT = 24;

/** Rows of bars over one time axis of `length` milliseconds. */
export function Lanes({ length, children }: { length: number; children: ReactNode }): ReactNode {
  return (
    <div className="lanes">
      <div className="lane lane-axis" aria-hidden>
        <div className="lane-track">
          {ticksTo(length, TICKS).map((tick) => (
            <span key={tick} className="lane-tick faint small number" style={{ left: percent(tick, length) }}>
              {tick === 0 ? '0' : formatDuration(tick)}
            </span>
          ))}
        </div>
      </div>
      {children}
    </div>
  );
}

interface LaneProps {
  label: ReactNode;
  /** The figure at the end of the row. */
  value: string;
  title?: string;
  current?: boolean;
  onOpen(): void;
  children: ReactNode;
}

export function Lane({ label, value, title, current, onOpen, children }: LaneProps): ReactNode {
  return (
    <button type="button" className="lane" title={title} aria-current={current} onClick={onOpen}>
      <span className="row">{label}</span>
      <span className="lane-track">{children}</span>
      <span className="soft small number lane-value">{value}</span>
    </button>
  );
}

interface BarProps {
  from: number;
  to: number;
  length: number;
  /** `wait`, `stall`, `reply`, `failed`, `pause` or a block's kind. */
  kind: string;
}

export function Bar({ from, to, length, kind }: BarProps): ReactNode {
  const style = { left: percent(from, length), width: percent(Math.max(0, to - from), length) };
  return <span className="lane-bar" data-kind={kind} style={style} />;
}
