import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';

const NARROWEST = 240;
const WIDEST = 640;
const KEY_STEP = 16;

interface SplitterProps {
  label: string;
  /** The side of the window that the pane is on. */
  side: 'left' | 'right';
  width: number;
  onResize(width: number): void;
}

export function Splitter({ label, side, width, onResize }: SplitterProps): ReactNode {
  const resize = (next: number): void => onResize(Math.round(Math.min(WIDEST, Math.max(NARROWEST, next))));
  const drag = (event: PointerEvent): void => {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    resize(side === 'left' ? event.clientX : window.innerWidth - event.clientX);
  };
  const step = ({ key }: KeyboardEvent): void => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    resize(width + ((key === 'ArrowRight') === (side === 'left') ? KEY_STEP : -KEY_STEP));
  };
  return (
    <hr
      className="splitter"
      data-side={side}
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={step}
    />
  );
}
