import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useCallback, useLayoutEffect, useMemo, useRef } from 'react';
import type { TurnOutline } from '../../src/service/conversations';
import { warnsOfRoundTrip } from './round-trip';
import { TurnView } from './turn';

const USUAL_HEIGHT = 260;
/** What a turn sent back is shown at the end of the turn before, and a warning about it brings that into view. */
const ROUND_TRIP_HEIGHT = 200;

/** Opens with the turn of the exchange `current` at the top, and renders only the turns in view. */
export function Transcript({ turns, current }: { turns: TurnOutline[]; current: number }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const warned = useMemo(() => new Set(turns.filter(warnsOfRoundTrip).map(({ id }) => id)), [turns]);
  const opening = Math.max(
    0,
    turns.findIndex(({ id }) => id === current),
  );
  const settled = useRef(false);
  const virtualizer = useVirtualizer({
    count: turns.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => turns[index]?.id ?? index, [turns]),
    estimateSize: () => USUAL_HEIGHT,
    initialOffset: USUAL_HEIGHT * opening,
    overscan: 2,
    useFlushSync: false,
  });

  // Turns find their heights as they load, which would carry the opening turn out of view.
  useLayoutEffect(() => {
    const box = scroller.current;
    if (settled.current || !box?.querySelector('article')) return;
    const start = virtualizer.measurementsCache[opening]?.start ?? 0;
    box.scrollTop = start - (warned.has(current) ? ROUND_TRIP_HEIGHT : 0);
    settled.current = !virtualizer.isScrolling && !box.querySelector('[aria-busy="true"]');
  });
  const release = (): void => {
    settled.current = true;
  };

  return (
    <section
      ref={scroller}
      className="scroll transcript"
      aria-label="Transcript"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onWheel={release}
      onPointerDown={release}
      onKeyDown={release}
    >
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
