import type { ReactNode } from 'react';

export function Logo({ size }: { size: number }): ReactNode {
  return (
    <svg width={size} height={size} viewBox="0 0 20 20" aria-hidden="true">
      <rect width="20" height="20" rx="5" fill="var(--accent)" />
      <path d="M3 10h4m6 0h4M10 7a3 3 0 1 0 .01 0" fill="none" stroke="var(--accent-ink)" strokeWidth="1.8" />
    </svg>
  );
}
