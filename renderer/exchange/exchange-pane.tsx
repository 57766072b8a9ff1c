import './exchange.css';
import './views.css';
import { MousePointerClick, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { reloadExchange, showTab, useSelection } from '../state/selection';
import { CodeView } from '../ui/code-view';
import { ErrorBoundary } from '../ui/error-boundary';
import { EmptyState, ErrorState, LoadingState } from '../ui/states';
import { Tabs } from '../ui/tabs';
import { Findings } from './findings';
import { Heading } from './heading';
import { exchangeTabs } from './tabs';

const PLAIN_RELOAD_MS = 1000;
const SLOW_OPENING_MS = 60;

/** Patches tell only of a model's reply, so a plain stream or WebSocket is asked for while it lasts. */
function useGrowthOfPlain(isOpen: boolean): void {
  useEffect(() => {
    if (!isOpen) return;
    const timer = setInterval(reloadExchange, PLAIN_RELOAD_MS);
    return () => clearInterval(timer);
  }, [isOpen]);
}

/** An exchange that is slow to come is most likely large, so the view for long texts is fetched meanwhile. */
function Opening(): ReactNode {
  useEffect(() => {
    const timer = setTimeout(CodeView.fetchCode, SLOW_OPENING_MS);
    return () => clearTimeout(timer);
  }, []);
  return <LoadingState />;
}

export function ExchangePane(): ReactNode {
  const { id, exchange, error, gone, tab } = useSelection();
  useGrowthOfPlain(exchange?.api === 'http' && exchange.outcome === 'open');
  if (id === null)
    return (
      <EmptyState icon={MousePointerClick} title="No exchange is open">
        Pick one from the list, or press J.
      </EmptyState>
    );
  if (gone) {
    return (
      <EmptyState icon={Trash2} title={`Exchange #${id} is not in the store`}>
        Its session was deleted, or retention removed it. Pin a session to keep it.
      </EmptyState>
    );
  }
  if (error) return <ErrorState message={error} onRetry={reloadExchange} />;
  if (!exchange) return <Opening />;

  const tabs = exchangeTabs.filter(({ applies }) => applies?.(exchange) ?? true);
  const current = tabs.find((each) => each.id === tab) ?? tabs[0];
  return (
    <ErrorBoundary key={id}>
      <Heading exchange={exchange} />
      <Findings exchange={exchange} />
      {current && (
        <Tabs
          label="Views"
          tabs={tabs.map((each) => ({ ...each, count: each.count?.(exchange) }))}
          value={current.id}
          onChange={showTab}
        >
          <ErrorBoundary>
            <current.view exchange={exchange} />
          </ErrorBoundary>
        </Tabs>
      )}
    </ErrorBoundary>
  );
}
