import { LockOpen, Settings } from 'lucide-react';
import type { Command } from '../commands/command';
import { openSettings } from './settings-dialog';

export const settingsCommands: Command[] = [
  {
    id: 'settings',
    title: 'Settings and routes',
    group: 'Window',
    key: ',',
    icon: Settings,
    place: 'toolbar',
    run: () => openSettings(),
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
