import { type ReactNode, useRef } from 'react';
import { ExchangePane } from '../exchange/exchange-pane';
import { ListPane } from '../list/list-pane';
import { useSought } from '../search/found-here';
import { useSearchMarks } from '../search/marks';
import { rulesShown, showRules, useLayout } from '../state/layout';
import { isFiltered, useList } from '../state/list';
import { stopFollowing } from '../state/selection';
import { readOnly } from '../state/service';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemand } from '../ui/on-demand';
import { Splitter } from './splitter';

const Welcome = onDemand(async () => (await import('../welcome/welcome')).Welcome);
const RulesPane = onDemand(async () => (await import('../rules/rules-pane')).RulesPane);

export function Panes(): ReactNode {
  const layout = useLayout();
  const isEmpty = useList(({ loaded, exchanges, filter }) => loaded && !exchanges.length && !isFiltered(filter));
  const { listWidth, rulesWidth, narrow } = layout;
  const main = useRef<HTMLElement>(null);
  useSearchMarks(main, useSought());
  return (
    <div className="panes">
      <nav className="pane list-pane" aria-label="Captures" style={{ width: listWidth }}>
        <ErrorBoundary>
          <ListPane />
        </ErrorBoundary>
        <Splitter
          label="Width of the list"
          side="left"
          width={listWidth}
          onResize={(width) => useLayout.setState({ listWidth: width })}
        />
      </nav>
      <main ref={main} className="pane main-pane" onPointerDown={stopFollowing}>
        <ErrorBoundary>{isEmpty && !readOnly ? <Welcome /> : <ExchangePane />}</ErrorBoundary>
      </main>
      {rulesShown(layout) && !readOnly && (
        <aside
          className="pane rules-pane"
          aria-label="Server and rules"
          data-drawer={narrow}
          onKeyDown={({ key, defaultPrevented }) => narrow && key === 'Escape' && !defaultPrevented && showRules(false)}
          style={{ width: rulesWidth }}
        >
          <Splitter
            label="Width of the rules"
            side="right"
            width={rulesWidth}
            onResize={(width) => useLayout.setState({ rulesWidth: width })}
          />
          <ErrorBoundary>
            <RulesPane />
          </ErrorBoundary>
        </aside>
      )}
    </div>
  );
}
