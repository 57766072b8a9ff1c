import { FunnelX, ListFilter, Radio, Search } from 'lucide-react';
import type { ExchangeSummary } from '../../src/service/captures';
import type { Command } from '../commands/command';
import { focusSoon } from '../state/layout';
import { isFiltered, reloadList, setFilter, useList } from '../state/list';
import { useSelection } from '../state/selection';
import { moveSelection, toggleFold, useListView } from './navigation';
import { conversationKey } from './rows';

const find = { group: 'Find', offline: true } as const;

const hasProblem = ({ error, findings }: ExchangeSummary): boolean =>
  error !== null || findings.some(({ severity }) => severity !== 'info');

async function toggleFollowing(): Promise<void> {
  useSelection.setState(({ following }) => ({ following: !following }));
  if (useList.getState().hasLater) await reloadList();
}

function foldSelected(): void {
  const { exchange } = useSelection.getState();
  if (exchange) toggleFold(conversationKey(exchange));
}

export const follow: Command = {
  id: 'follow',
  title: 'Follow new traffic',
  group: 'Find',
  key: 'l',
  icon: Radio,
  run: toggleFollowing,
};
export const toggleFilters: Command = {
  ...find,
  id: 'filters',
  title: 'Filters',
  key: 'g',
  icon: ListFilter,
  run: () => useListView.setState(({ showsFilters }) => ({ showsFilters: !showsFilters })),
};
export const clearFilters: Command = {
  ...find,
  id: 'clear-filters',
  title: 'Clear search and filters',
  key: 'shift+g',
  icon: FunnelX,
  enabled: () => isFiltered(useList.getState().filter),
  run: () => setFilter({}),
};

export const listCommands: Command[] = [
  { ...find, id: 'search', title: 'Search captures', key: '/', icon: Search, run: () => focusSoon('capture-search') },
  toggleFilters,
  clearFilters,
  { ...find, id: 'next', title: 'Next exchange', key: 'j', run: () => moveSelection(1) },
  { ...find, id: 'previous', title: 'Previous exchange', key: 'k', run: () => moveSelection(-1) },
  { ...find, id: 'next-problem', title: 'Next problem', key: 'shift+j', run: () => moveSelection(1, hasProblem) },
  {
    ...find,
    id: 'previous-problem',
    title: 'Previous problem',
    key: 'shift+k',
    run: () => moveSelection(-1, hasProblem),
  },
  { ...find, id: 'fold', title: 'Fold the conversation', key: 'z', run: foldSelected },
  follow,
];
