import { create } from 'zustand';
import type { ExchangeSummary } from '../../src/service/captures';
import { useList } from '../state/list';
import { selectExchange, useSelection } from '../state/selection';
import { rowsOf } from './rows';

export const useListView = create<{ folded: ReadonlySet<string>; showsFilters: boolean }>(() => ({
  folded: new Set(),
  showsFilters: false,
}));

export function toggleFold(key: string): void {
  const folded = new Set(useListView.getState().folded);
  if (!folded.delete(key)) folded.add(key);
  useListView.setState({ folded });
}

/** Opens the nearest row below or above the selected one that is `wanted`. */
export function moveSelection(direction: 1 | -1, wanted = (_: ExchangeSummary): boolean => true): void {
  const rows = rowsOf(useList.getState().exchanges, useListView.getState().folded);
  const shown = rows.flatMap((row) => (row.type === 'exchange' ? [row.exchange] : []));
  if (direction < 0) shown.reverse();
  const at = shown.findIndex(({ id }) => id === useSelection.getState().id);
  const next = shown.slice(at + 1).find(wanted);
  if (next) selectExchange(next.id);
}
