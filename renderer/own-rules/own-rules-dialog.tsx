import { type ReactNode, useState } from 'react';
import { Dialog } from '../ui/dialog';
import { Tabs } from '../ui/tabs';
import { FormRules } from './form-rules';
import { Modules } from './modules';
import { RuleSet } from './rule-set';

const PAGES = [
  { id: 'form', title: 'Rules', View: FormRules },
  { id: 'modules', title: 'Modules', View: Modules },
  { id: 'set', title: 'Rule set', View: RuleSet },
];

export function OwnRulesDialog(): ReactNode {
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
