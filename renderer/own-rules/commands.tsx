import { PencilRuler, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Command } from '../commands/command';
import { Dialog, openDialog } from '../ui/dialog';
import { Tabs } from '../ui/tabs';
import { FormRules } from './form-rules';
import { Modules } from './modules';
import { RuleForm } from './rule-form';
import { RuleSet } from './rule-set';

const PAGES = [
  { id: 'form', title: 'Rules', View: FormRules },
  { id: 'modules', title: 'Modules', View: Modules },
  { id: 'set', title: 'Rule set', View: RuleSet },
];

function OwnRulesDialog(): ReactNode {
  const [shown, setShown] = useState('form');
  const View = PAGES.find(({ id }) => id === shown)?.View ?? FormRules;
  return (
    <Dialog title="Your rules" size="wide">
      <div className="dialog-tabs">
        <Tabs label="Your rules" tabs={PAGES} value={shown} onChange={setShown}>
          <View />
        </Tabs>
      </div>
    </Dialog>
  );
}

export const ownRuleCommands: Command[] = [
  {
    id: 'new-rule',
    title: 'New rule',
    group: 'Rules',
    key: 'shift+w',
    icon: Plus,
    place: 'rules',
    run: () => openDialog(<RuleForm />),
  },
  {
    id: 'own-rules',
    title: 'Your rules, modules and rule sets',
    group: 'Rules',
    key: 'w',
    icon: PencilRuler,
    place: 'rules',
    run: () => openDialog(<OwnRulesDialog />),
  },
];
