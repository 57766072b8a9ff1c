import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatCount } from './format';

interface TabsProps {
  label: string;
  tabs: { id: string; title: string; count?: number }[];
  value: string;
  onChange(id: string): void;
  /** The content of the current tab. */
  children: ReactNode;
}

/** In a narrow pane the row scrolls, and a key can pick a tab that is out of view. */
const reveal = (tab: HTMLElement | null): void => void tab?.scrollIntoView({ block: 'nearest', inline: 'nearest' });

export function Tabs({ label, tabs, value, onChange, children }: TabsProps): ReactNode {
  return (
    <Radix.Root className="fill" value={value} onValueChange={onChange}>
      <Radix.List className="tab-list" aria-label={label}>
        {tabs.map(({ id, title, count }) => (
          <Radix.Trigger key={id} className="tab" value={id} ref={id === value ? reveal : undefined}>
            {title}
            {count ? <span className="faint small number">{formatCount(count)}</span> : null}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content key={value} className="tab-panel fill" value={value}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
