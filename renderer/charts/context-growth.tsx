import { type MouseEvent, type ReactNode, useMemo, useState } from 'react';
import type { ContextSize } from '../../src/model/turn';
import type { TurnOutline } from '../../src/service/conversations';
import { charactersOf, contextsOf, sumOf } from '../conversation/run-figures';
import { selectExchange } from '../state/selection';
import { formatCompact, formatCount } from '../ui/format';
import { stackedPaths } from './columns';
import { percent, ticksTo } from './scale';

const LAYERS: { key: keyof ContextSize; title: string }[] = [
  { key: 'system', title: 'System' },
  { key: 'tools', title: 'Tools' },
  { key: 'messages', title: 'Messages' },
  { key: 'results', title: 'Tool results' },
];

/** Fewer turns than this keep the width that they would have among so many. */
const LEAST_COLUMNS = 8;

const sum = (values: number[]): number => sumOf(values, Number);

/** Servers count a prompt as a whole, so its tokens are shared out by characters. */
function columnsOf(turns: TurnOutline[]): { columns: number[][]; unit: string } {
  const { sizes, unit } = contextsOf(turns);
  const columns = turns.map((turn, at) => {
    const rate = (sizes[at] ?? 0) / Math.max(1, charactersOf(turn));
    return LAYERS.map(({ key }) => turn.context[key] * rate);
  });
  return { columns, unit };
}

export function ContextGrowth({ turns, current }: { turns: TurnOutline[]; current: number }): ReactNode {
  const { columns, unit } = useMemo(() => columnsOf(turns), [turns]);
  const paths = useMemo(() => stackedPaths(columns), [columns]);
  const [pointed, setPointed] = useState<number | null>(null);
  const shown = pointed ?? turns.findIndex(({ id }) => id === current);
  const slots = Math.max(columns.length, LEAST_COLUMNS);
  const top = 1.08 * columns.reduce((most, column) => Math.max(most, sum(column)), 1);
  const columnAt = ({ clientX, currentTarget }: MouseEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(columns.length - 1, Math.floor(((clientX - left) / width) * slots)));
  };
  const numbers = [...new Set([1, ...ticksTo(columns.length, LEAST_COLUMNS).filter((n) => n >= 1 && n % 1 === 0)])];

  return (
    <>
      <div className="growth">
        {ticksTo(top, 4).map((tick) => (
          <span key={tick} className="growth-tick faint small number" style={{ bottom: percent(tick, top) }}>
            <span>{formatCompact(tick)}</span>
          </span>
        ))}
        <span className="growth-mark" style={{ left: percent(shown, slots), width: percent(1, slots) }} />
        {/* biome-ignore lint/a11y/useKeyWithClickEvents: the waterfall has a button for each turn */}
        <svg
          role="img"
          aria-label={`Prompt size in ${unit} for each turn`}
          viewBox={`0 ${-top} ${slots} ${top}`}
          preserveAspectRatio="none"
          onMouseMove={(event) => setPointed(columnAt(event))}
          onMouseLeave={() => setPointed(null)}
          onClick={(event) => selectExchange(turns[columnAt(event)]?.id ?? current)}
        >
          {LAYERS.map(({ key }, layer) => (
            <path key={key} data-layer={key} d={paths[layer]} />
          ))}
        </svg>
        {numbers.map((number) => (
          <span key={number} className="growth-turn faint small" style={{ left: percent(number - 0.5, slots) }}>
            {number}
          </span>
        ))}
      </div>
      <ul className="row wrap legend small">
        <li className="legend-total number">
          Turn {shown + 1}: {formatCount(Math.round(sum(columns[shown] ?? [])))} {unit}
        </li>
        {LAYERS.map(({ key, title }, layer) => (
          <li key={key} data-layer={key}>
            {title} <strong className="number">{formatCompact(Math.round(columns[shown]?.[layer] ?? 0))}</strong>
          </li>
        ))}
      </ul>
    </>
  );
}
