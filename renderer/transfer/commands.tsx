import { Download, FileUp } from 'lucide-react';
import type { ExchangeSummary } from '../../src/service/captures';
import { type Command, exchangeCommand } from '../commands/command';
import { useSelection } from '../state/selection';
import { openDialog } from '../ui/dialog';
import { conversationScope, EVERYTHING, exchangeScope, type Scope, sessionScope } from './export-scope';
import { openImport } from './import-dialog';

async function openExport(exchange: ExchangeSummary | null, scope: Scope, format?: string): Promise<void> {
  const { ExportDialog } = await import('./export-dialog');
  openDialog(<ExportDialog exchange={exchange} scope={scope} format={format} />);
}

export const exportExchange = (exchange: ExchangeSummary, format?: string): Promise<void> =>
  openExport(exchange, exchangeScope(exchange.id), format);

function exportAroundSelection(): Promise<void> {
  const { exchange } = useSelection.getState();
  if (!exchange) return openExport(null, EVERYTHING);
  const { conversation, session } = exchange;
  return openExport(exchange, conversation === null ? sessionScope(session) : conversationScope(conversation));
}

export const transferCommands: Command[] = [
  {
    id: 'import',
    title: 'Import',
    group: 'Sessions',
    key: 'i',
    icon: FileUp,
    place: 'toolbar',
    run: () => openImport(),
  },
  {
    id: 'export',
    title: 'Export',
    group: 'Sessions',
    key: 'e',
    icon: Download,
    place: 'toolbar',
    run: exportAroundSelection,
  },
  exchangeCommand({
    id: 'export-exchange',
    title: 'Export this exchange',
    key: 'shift+x',
    icon: Download,
    place: 'exchange-menu',
    run: (exchange) => exportExchange(exchange),
  }),
];
