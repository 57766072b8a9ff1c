import type { ReactNode } from 'react';
import { useEngine } from '../state/engine';
import { useList } from '../state/list';
import { readOnly } from '../state/service';
import { formatBytes, formatCount } from '../ui/format';
import { Kbd } from '../ui/kbd';

const CONNECTION = {
  connecting: { tone: 'neutral', text: 'Connecting' },
  live: { tone: 'ok', text: 'Recording' },
  lost: { tone: 'warning', text: 'Not connected' },
};

export function StatusBar(): ReactNode {
  const { connection, state, progress } = useEngine();
  const streaming = useList(({ exchanges }) => exchanges.filter(({ outcome }) => outcome === 'open').length);
  const limit = state?.settings.retention.maxMegabytes;
  return (
    <footer className="status-bar small faint number">
      {readOnly ? (
        <span>Read-only</span>
      ) : (
        <span className="row">
          <span className="dot" data-tone={CONNECTION[connection].tone} />
          {CONNECTION[connection].text}
        </span>
      )}
      {streaming > 0 && <span>{streaming} live</span>}
      {Object.entries(progress).map(([task, { done, total }]) => (
        <span key={task} className="row">
          <progress aria-label={task} value={done} max={total} />
          {task} {formatCount(done)} of {formatCount(total)}
        </span>
      ))}
      <span className="grow" />
      {state && !readOnly && (
        <span title={state.dataDir}>
          {formatBytes(state.diskBytes)}
          {limit ? ` of ${formatBytes(limit * 1e6)}` : ''} on disk
        </span>
      )}
      <span className="row">
        <Kbd shortcut="?" /> keys
      </span>
    </footer>
  );
}
