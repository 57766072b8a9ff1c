import { useList } from './list';
import { selectExchange, useSelection } from './selection';

function openNewest(): void {
  const { following, id } = useSelection.getState();
  const { exchanges } = useList.getState();
  if (!following) return;
  // With several agents at work, jumping to each new stream would let none of them be read.
  if (exchanges.some((exchange) => exchange.id === id && exchange.outcome === 'open')) return;
  const newest = exchanges.findLast(({ api }) => api !== 'http') ?? exchanges.at(-1);
  if (newest && newest.id !== id) selectExchange(newest.id, { following: true });
}

/** Keeps the newest model call open for as long as the selection is following. */
export function followTraffic(): void {
  useList.subscribe(openNewest);
  useSelection.subscribe((now, before) => now.following && !before.following && openNewest());
}
