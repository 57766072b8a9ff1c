import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useCallback, useMemo, useRef } from 'react';
import type { TurnOutline } from '../../src/service/conversations';
import { warnsOfRoundTrip } from './round-trip';
import { TurnView } from './turn';

const USUAL_HEIGHT = 260;

/** Opens with the turn of the exchange `current` at the top, and renders only the turns in view. */
export function Transcript({ turns, current }: { turns: TurnOutline[]; current: number }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const warned = useMemo(() => new Set(turns.filter(warnsOfRoundTrip).map(({ id }) => id)), [turns]);
  const virtualizer = useVirtualizer({
    count: turns.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => turns[index]?.id ?? index, [turns]),
    estimateSize: () => USUAL_HEIGHT,
    initialOffset: () =>
      USUAL_HEIGHT *
      Math.max(
        0,
        turns.findIndex(({ id }) => id === current),
      ),
    overscan: 2,
    useFlushSync: false,
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className="scroll transcript" aria-label="Transcript" tabIndex={0}>
      <div className="virtual-rows" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start, size }) => {
          const outline = turns[index];
          return (
            <div
              key={key}
              ref={virtualizer.measureElement}
              className="virtual-row"
              data-index={index}
              style={{ transform: `translateY(${start}px)` }}
            >
              {outline && (
                <TurnView
                  outline={outline}
                  number={index + 1}
                  current={outline.id === current}
                  warned={outline.next !== null && warned.has(outline.next)}
                  height={size}
                />
              )}
            </div>
          );
        })}
      </div>
    </section>
  );
}
