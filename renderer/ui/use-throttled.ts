import { useEffect, useRef, useState } from 'react';

/** Follows `value` at most once in `interval` milliseconds, and always ends on its last. */
export function useThrottled<Value>(value: Value, interval: number): Value {
  const [shown, setShown] = useState(value);
  const shownAt = useRef(0);
  useEffect(() => {
    const show = (): void => {
      shownAt.current = performance.now();
      setShown(value);
    };
    const timer = setTimeout(show, shownAt.current + interval - performance.now());
    return () => clearTimeout(timer);
  }, [value, interval]);
  return shown;
}
