import './form.css';
import type { ReactNode } from 'react';
import { useEngine } from '../state/engine';
import { formatCount } from './format';

/** How far the engine has come with `task`. Until it says, the bar only shows that work goes on. */
export function TaskProgress({ task, label }: { task: string; label: string }): ReactNode {
  const progress = useEngine((engine) => engine.progress[task]);
  return (
    <div className="row task-progress soft number">
      {label}
      <progress aria-label={label} value={progress?.done} max={progress?.total} />
      {progress && `${formatCount(progress.done)} of ${formatCount(progress.total)}`}
    </div>
  );
}
