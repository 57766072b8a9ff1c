import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface DisclosureProps {
  summary: ReactNode;
  startOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** Its content is not rendered until it is opened. */
export function Disclosure({ summary, startOpen = false, className = '', children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(startOpen);
  return (
    <details className={`disclosure ${className}`} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      {open && children}
    </details>
  );
}
