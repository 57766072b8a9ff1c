import type { ReactNode } from 'react';
import { Switch } from '../ui/fields';
import { attempt } from '../ui/toast';
import { toggleExpanded, useRulesView } from './view';

interface EntryProps {
  id: string;
  title: string;
  on: boolean;
  onToggle(on: boolean): Promise<void>;
  /** The line under the title. */
  marks: ReactNode;
  /** Shown while it is expanded. */
  children: ReactNode;
}

/** A rule or a profile in the pane: a switch, and details that open. */
export function Entry({ id, title, on, onToggle, marks, children }: EntryProps): ReactNode {
  const expanded = useRulesView((view) => view.expanded === id);
  return (
    <li className="entry" data-expanded={expanded}>
      <div className="entry-head">
        <button
          type="button"
          id={`entry-${id}`}
          className="grow"
          aria-expanded={expanded}
          onClick={() => toggleExpanded(id)}
        >
          <span className="entry-title">{title}</span>
          <span className="row faint small">{marks}</span>
        </button>
        <Switch label={id} value={on} onChange={(next) => attempt(() => onToggle(next))} />
      </div>
      {expanded && <div className="entry-details stack">{children}</div>}
    </li>
  );
}
