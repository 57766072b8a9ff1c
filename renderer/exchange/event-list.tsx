import { Radio } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useCallback, useState } from 'react';
import type { Block } from '../../src/model/block';
import type { Finding } from '../../src/model/finding';
import { service } from '../state/service';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { useThrottled } from '../ui/use-throttled';
import { VirtualList } from '../ui/virtual-list';
import { EventLine } from './event-line';
import { carries, type ReplySide } from './event-text';
import { isTimed, type TabProps } from './tab';

const PAGE = 50;

interface EventListProps extends TabProps {
  label: string;
  side: ReplySide;
  /** Those that this side's events make. */
  blocks: Block[];
  lit: Block | undefined;
  selected: number | null;
  onSelect(frame: number): void;
}

/** Findings come gravest first, and of two on one event the later wins. */
function findingsByFrame(findings: Finding[], side: ReplySide): Map<number, Finding> {
  return new Map(
    findings.toReversed().flatMap((finding) => {
      const { place } = finding;
      const isHere = place?.leg === 'reply' && Boolean(place.served) === (side === 'response');
      return isHere ? [[place.frame, finding]] : [];
    }),
  );
}

/** The events of one side of a reply, fetched as they come into view. */
export function EventList({ label, exchange, side, blocks, lit, selected, onSelect }: EventListProps): ReactNode {
  const { id, outcome } = exchange;
  const [offset, setOffset] = useState(0);
  const growth = useThrottled(exchange.frameCount + exchange.messageCount, 200);
  const query = useQuery(
    () => service.listEvents({ id, side, offset, limit: 4 * PAGE }),
    [side, offset, growth, outcome],
  );
  const onRange = useCallback((first: number) => setOffset(Math.max(0, Math.floor(first / PAGE) - 1) * PAGE), []);
  const flagged = findingsByFrame(exchange.findings, side);
  const moveByArrow = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    const next = selected === null ? (lit?.frames[0]?.[0] ?? 0) : selected + (event.key === 'ArrowDown' ? 1 : -1);
    if (next >= 0 && next < (query.data?.total ?? 0)) onSelect(next);
  };

  return (
    <Loaded query={query}>
      {({ events, total }) =>
        total === 0 ? (
          <EmptyState icon={Radio} title={outcome === 'open' ? 'No events yet' : 'This reply has no events'} />
        ) : (
          <VirtualList
            label={label}
            className="event-list"
            count={total}
            rowHeight={22}
            reveal={selected ?? lit?.frames[0]?.[0]}
            revealAt={selected === null ? 'start' : undefined}
            follow={outcome === 'open' && selected === null && !lit}
            onRange={onRange}
            onKeyDown={moveByArrow}
          >
            {(frame) => {
              const at = frame - (events[0]?.index ?? 0);
              const isLit = lit !== undefined && carries(lit, frame);
              return (
                events[at] && (
                  <EventLine
                    event={events[at]}
                    previous={events[at - 1]}
                    block={isLit ? lit : blocks.find((each) => carries(each, frame))}
                    finding={flagged.get(frame)}
                    lit={isLit}
                    selected={frame === selected}
                    timed={isTimed(exchange)}
                    onSelect={() => onSelect(frame)}
                  />
                )
              );
            }}
          </VirtualList>
        )
      }
    </Loaded>
  );
}
