import { PencilRuler, Plus } from 'lucide-react';
import type { Command } from '../commands/command';
import { openDialog } from '../ui/dialog';

export const ownRuleCommands: Command[] = [
  {
    id: 'new-rule',
    title: 'New rule',
    group: 'Rules',
    key: 'shift+w',
    icon: Plus,
    place: 'rules',
    async run() {
      const { RuleForm } = await import('./rule-form');
      openDialog(<RuleForm />);
    },
  },
  {
    id: 'own-rules',
    title: 'Your rules, modules and rule sets',
    group: 'Rules',
    key: 'w',
    icon: PencilRuler,
    place: 'rules',
    async run() {
      const { OwnRulesDialog } = await import('./own-rules-dialog');
      openDialog(<OwnRulesDialog />);
    },
  },
];
