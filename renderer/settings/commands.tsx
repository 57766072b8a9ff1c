import { LockOpen, Settings } from 'lucide-react';
import type { Command } from '../commands/command';
import { openDialog } from '../ui/dialog';
import type { SettingsPage } from './settings-dialog';

export async function openSettings(page: SettingsPage): Promise<void> {
  const { SettingsDialog } = await import('./settings-dialog');
  openDialog(<SettingsDialog first={page} />);
}

export const settingsCommands: Command[] = [
  {
    id: 'settings',
    title: 'Settings and routes',
    group: 'Window',
    key: ',',
    icon: Settings,
    place: 'toolbar',
    run: () => openSettings('upstreams'),
  },
  {
    id: 'hosts',
    title: 'Tunnelled and decrypted hosts',
    group: 'Window',
    key: 'h',
    icon: LockOpen,
    run: () => openSettings('hosts'),
  },
];
