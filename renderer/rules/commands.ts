import { Layers, PanelRight, Search } from 'lucide-react';
import type { Command } from '../commands/command';
import { rulesShown, showRules, useLayout } from '../state/layout';
import { openRules } from './view';

export const toggleRules: Command = {
  id: 'toggle-rules',
  title: 'Show or hide the rules',
  group: 'Rules',
  key: '\\',
  icon: PanelRight,
  run: () => showRules(!rulesShown(useLayout.getState())),
};

export const ruleCommands: Command[] = [
  {
    id: 'find-rule',
    title: 'Search rules',
    group: 'Rules',
    key: 'r',
    icon: Search,
    run: () => openRules({ shown: 'all' }),
  },
  {
    id: 'profiles',
    title: 'Choose a profile',
    group: 'Rules',
    key: 'shift+p',
    icon: Layers,
    run: () => openRules({ shown: 'profiles', text: '' }),
  },
  toggleRules,
];
