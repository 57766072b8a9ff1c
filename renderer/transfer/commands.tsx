import { Download, FileUp } from 'lucide-react';
import type { ExchangeSummary } from '../../src/service/captures';
import { type Command, exchangeCommand } from '../commands/command';
import { useSelection } from '../state/selection';
import { openDialog } from '../ui/dialog';
import { ExportDialog } from './export-dialog';
import { conversationScope, EVERYTHING, exchangeScope, type Scope, sessionScope } from './export-scope';
import { openImport } from './import-dialog';

export function exportExchange(exchange: ExchangeSummary, format?: string): void {
  openDialog(<ExportDialog exchange={exchange} scope={exchangeScope(exchange.id)} format={format} />);
}

function scopeAround(exchange: ExchangeSummary | null): Scope {
  if (!exchange) return EVERYTHING;
  return exchange.conversation === null ? sessionScope(exchange.session) : conversationScope(exchange.conversation);
}

function openExport(): void {
  const { exchange } = useSelection.getState();
  openDialog(<ExportDialog exchange={exchange} scope={scopeAround(exchange)} />);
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
  { id: 'export', title: 'Export', group: 'Sessions', key: 'e', icon: Download, place: 'toolbar', run: openExport },
  exchangeCommand({
    id: 'export-exchange',
    title: 'Export this exchange',
    key: 'shift+x',
    icon: Download,
    place: 'exchange-menu',
    run: (exchange) => exportExchange(exchange),
  }),
];
