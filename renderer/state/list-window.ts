import type { ExchangeSummary } from '../../src/service/captures';

/** The most summaries that the page holds, however long it runs and however far it is paged. */
export const WINDOW_SIZE = 1000;

/** A run of the engine's list, oldest first, and whether the list goes on at either end. */
export interface ListWindow {
  exchanges: ExchangeSummary[];
  hasEarlier: boolean;
  hasLater: boolean;
}

/** Answers and patches travel apart, so news of an open exchange can come after news of its end. */
export const isOutdated = (news: ExchangeSummary, held?: ExchangeSummary | null): boolean =>
  news.outcome === 'open' && (held?.outcome ?? 'open') !== 'open';

/** Adds or replaces summaries. What no longer fits is dropped from the end that is not `kept`. */
export function mergeWindow(window: ListWindow, summaries: ExchangeSummary[], kept: 'oldest' | 'newest'): ListWindow {
  const byId = new Map(window.exchanges.map((summary) => [summary.id, summary]));
  for (const summary of summaries) if (!isOutdated(summary, byId.get(summary.id))) byId.set(summary.id, summary);
  const all = [...byId.values()].sort((a, b) => a.id - b.id);
  const overflows = all.length > WINDOW_SIZE;
  return {
    exchanges: kept === 'oldest' ? all.slice(0, WINDOW_SIZE) : all.slice(-WINDOW_SIZE),
    hasEarlier: window.hasEarlier || (overflows && kept === 'newest'),
    hasLater: window.hasLater || (overflows && kept === 'oldest'),
  };
}

/** Whether an exchange lies in the stretch of the list that the window shows. */
export function spans({ exchanges, hasEarlier, hasLater }: ListWindow, id: number): boolean {
  return !(hasEarlier && id < (exchanges[0]?.id ?? 0)) && !(hasLater && id > (exchanges.at(-1)?.id ?? 0));
}
