import { CirclePause, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExchangeDetail, StreamTimeline } from '../../src/service/captures';
import { presentStall } from '../exchange/tab';
import { revealPlace, showTab, useSelection } from '../state/selection';
import { KINDS } from '../ui/content-card';
import { formatDuration, plural } from '../ui/format';
import { useNow } from '../ui/use-now';
import { Bar, Lane, Lanes } from './lanes';

const MOST_BLOCKS = 200;
const MOST_STALLS = 8;

/** One reply from its request to its end: the waits, each block, and the longest stalls. */
export function StreamChart({ exchange, timeline }: { exchange: ExchangeDetail; timeline: StreamTimeline }): ReactNode {
  const { headAt, firstTokenAt, duration } = timeline;
  const isOpen = exchange.outcome === 'open';
  const elapsed = useNow(isOpen) - exchange.startedAt;
  const blocks = exchange.blocks.slice(0, MOST_BLOCKS);
  const length = Math.max(isOpen ? elapsed : (duration ?? 0), headAt ?? 0, ...blocks.map((block) => block.lastAt));
  const stalls = [...timeline.stalls]
    .sort((a, b) => b.to - b.from - (a.to - a.from))
    .slice(0, MOST_STALLS)
    .sort((a, b) => a.from - b.from);
  const omitted = timeline.stalls.length - stalls.length;
  if (isOpen) stalls.push(...presentStall(timeline, elapsed));
  const waits = [
    { name: 'Wait for headers', from: 0, to: headAt ?? length, tab: 'raw' },
    ...(headAt !== null && (firstTokenAt !== null || isOpen)
      ? [{ name: 'Wait for first token', from: headAt, to: firstTokenAt ?? length, tab: 'events' }]
      : []),
  ];
  const span = (from: number, to: number): string => `From ${formatDuration(from)} to ${formatDuration(to)}`;
  return (
    <Lanes length={length}>
      {waits.map(({ name, from, to, tab }) => (
        <Lane
          key={name}
          label={
            <>
              <Hourglass className="faint" />
              <span className="truncate">{name}</span>
            </>
          }
          title={span(from, to)}
          value={formatDuration(to - from)}
          onOpen={() => showTab(tab)}
        >
          <Bar kind="wait" from={from} to={to} length={length} />
        </Lane>
      ))}
      {blocks.map((block) => {
        const { icon: Icon, title } = KINDS[block.kind];
        return (
          <Lane
            key={block.index}
            label={
              <span className="kind truncate" data-kind={block.kind}>
                <Icon />
                {block.index} {block.kind === 'tool_call' ? block.name : title}
              </span>
            }
            title={span(block.firstAt, block.lastAt)}
            value={formatDuration(block.lastAt - block.firstAt)}
            onOpen={() => useSelection.setState({ block: block.index, tab: 'blocks' })}
          >
            <Bar kind={block.kind} from={block.firstAt} to={block.lastAt} length={length} />
          </Lane>
        );
      })}
      {stalls.map(({ from, to, frame }) => (
        <Lane
          key={from}
          label={
            <>
              <CirclePause className="toned" data-tone="warning" />
              <span className="truncate">Stall, event {frame + 1}</span>
            </>
          }
          title={span(from, to)}
          value={formatDuration(to - from)}
          onOpen={() => revealPlace({ leg: 'reply', frame })}
        >
          <Bar kind="stall" from={from} to={to} length={length} />
        </Lane>
      ))}
      <Omitted count={exchange.blocks.length - blocks.length} noun="later block" />
      <Omitted count={omitted} noun="shorter stall" />
    </Lanes>
  );
}

const Omitted = ({ count, noun }: { count: number; noun: string }): ReactNode =>
  count > 0 && <p className="faint small">{plural(count, noun)} not drawn</p>;
