import { CircleX } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { TurnOutline } from '../../src/service/conversations';
import { selectExchange } from '../state/selection';
import { formatDuration } from '../ui/format';
import { VirtualList } from '../ui/virtual-list';
import { Bar, LANE_HEIGHT, Lane, Lanes } from './lanes';
import { withoutPauses } from './scale';

const ROWS_IN_VIEW = 12;

/** Each turn on one clock. The space between two bars is the agent's own time, mostly its tools. */
export function Waterfall({ turns, current }: { turns: TurnOutline[]; current: number }): ReactNode {
  const { starts, length } = useMemo(() => withoutPauses(turns), [turns]);

  function row(index: number): ReactNode {
    const [turn, start] = [turns[index], starts[index]];
    if (!turn || !start) return null;
    const end = start.at + (turn.duration ?? 0);
    const firstToken = turn.firstTokenAt === null ? end : start.at + turn.firstTokenAt;
    return (
      <Lane
        label={
          <>
            <span className="faint number">{index + 1}</span>
            {turn.error && <CircleX className="toned" data-tone="error" aria-label="failed" />}
            <span className="truncate">{turn.error?.message ?? (turn.tools.join(', ') || turn.answered)}</span>
          </>
        }
        title={`Exchange ${turn.id}${start.pause ? `, after a pause of ${formatDuration(start.pause)}` : ''}`}
        value={turn.duration === null ? (turn.outcome === 'open' ? 'open' : '') : formatDuration(turn.duration)}
        current={turn.id === current}
        onOpen={() => selectExchange(turn.id)}
      >
        {start.pause > 0 && <Bar kind="pause" from={start.at} to={start.at} length={length} />}
        <Bar kind={turn.error ? 'failed' : 'wait'} from={start.at} to={firstToken} length={length} />
        {turn.firstTokenAt !== null && <Bar kind="reply" from={firstToken} to={end} length={length} />}
      </Lane>
    );
  }

  return (
    <>
      <Lanes length={length}>
        <div className="stack" style={{ height: LANE_HEIGHT * Math.min(turns.length, ROWS_IN_VIEW) }}>
          <VirtualList
            label="Turns"
            count={turns.length}
            rowHeight={LANE_HEIGHT}
            reveal={turns.findIndex(({ id }) => id === current)}
          >
            {row}
          </VirtualList>
        </div>
      </Lanes>
      <ul className="row wrap legend small">
        <li data-kind="wait">Until the first token</li>
        <li data-kind="reply">Streaming</li>
        {starts.some(({ pause }) => pause > 0) && <li data-kind="pause">A long pause, drawn as one second</li>}
      </ul>
    </>
  );
}
