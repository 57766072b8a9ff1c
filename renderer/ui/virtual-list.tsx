import { useVirtualizer } from '@tanstack/react-virtual';
import { type ComponentProps, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { Tail } from './tail';

interface VirtualListProps extends Omit<ComponentProps<'section'>, 'children'> {
  label: string;
  count: number;
  /** Exact, or with `measure` a first guess. */
  rowHeight: number | ((index: number) => number);
  /** Rows find their own height. */
  measure?: boolean;
  /** Must keep its identity until the rows change. */
  rowKey?(index: number): string | number;
  /** A row to bring into view, whenever this changes. */
  reveal?: number | null;
  /** Without this, the list scrolls no further than it must. */
  revealAt?: 'start';
  /** With this, the row is brought into view only when the key changes, and not when rows move. */
  revealKey?: unknown;
  /** While scrolled to the end, stay there as the list grows. */
  follow?: boolean;
  onRange?(first: number, last: number): void;
  children(index: number): ReactNode;
}

/** Fills its column, and renders only the rows in view. */
export function VirtualList(props: VirtualListProps): ReactNode {
  const {
    label,
    count,
    rowHeight,
    measure,
    rowKey,
    reveal,
    revealAt,
    revealKey,
    follow,
    onRange,
    children,
    className = '',
    ...rest
  } = props;
  const scroller = useRef<HTMLElement>(null);
  const [tail] = useState(() => new Tail());
  const estimateSize = typeof rowHeight === 'number' ? () => rowHeight : rowHeight;
  const offsetOfEnd = (): number => {
    let height = 0;
    for (let index = 0; index < count; index++) height += estimateSize(index);
    return Math.max(0, height - window.innerHeight);
  };
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize,
    // With these guesses the first render has the right rows, and needs no second one before they show.
    initialRect: { width: window.innerWidth, height: window.innerHeight },
    initialOffset: follow ? offsetOfEnd : 0,
    getItemKey: rowKey,
    overscan: measure ? 2 : 8,
    useFlushSync: false,
  });
  const rows = virtualizer.getVirtualItems();
  const height = virtualizer.getTotalSize();
  const first = rows[0]?.index ?? 0;
  const last = rows.at(-1)?.index ?? 0;

  useLayoutEffect(() => {
    if (follow && tail.held) scroller.current?.scrollTo({ top: height });
  }, [follow, height, tail]);
  const target = reveal != null && reveal >= 0 ? reveal : null;
  useEffect(() => {
    if (target !== null) virtualizer.scrollToIndex(target, { align: revealAt ?? 'auto' });
  }, [target === null ? null : (revealKey ?? target)]);
  useEffect(() => onRange?.(first, last), [onRange, first, last]);

  return (
    <section
      ref={scroller}
      className={`scroll ${className}`}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={(event) => tail.scrolled(event.currentTarget)}
      {...rest}
    >
      <div className="virtual-rows" style={{ height }}>
        {rows.map(({ key, index, start, size }) => (
          <div
            key={key}
            ref={measure ? virtualizer.measureElement : undefined}
            className="virtual-row"
            data-index={index}
            style={{ transform: `translateY(${start}px)`, height: measure ? undefined : size }}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </section>
  );
}
