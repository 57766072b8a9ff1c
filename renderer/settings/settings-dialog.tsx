import { type ReactNode, useEffect, useState } from 'react';
import { refresh } from '../state/engine';
import { Dialog } from '../ui/dialog';
import { Tabs } from '../ui/tabs';
import { Hosts } from './hosts';
import { Network } from './network';
import { RedactionSettings } from './redaction';
import { Storage } from './storage';
import { Upstreams } from './upstreams';
import { WithState } from './with-state';

const PAGES = [
  { id: 'upstreams', title: 'Upstreams', View: Upstreams },
  { id: 'hosts', title: 'Hosts', View: Hosts },
  { id: 'network', title: 'Network', View: Network },
  { id: 'storage', title: 'Storage', View: Storage },
  { id: 'redaction', title: 'Redaction', View: RedactionSettings },
] as const;

export type SettingsPage = (typeof PAGES)[number]['id'];

export function SettingsDialog({ first }: { first: SettingsPage }): ReactNode {
  const [shown, setShown] = useState<string>(first);
  // Disk use grows without a patch to say so.
  useEffect(() => void refresh.state(), []);
  const { View } = PAGES.find(({ id }) => id === shown) ?? PAGES[0];
  return (
    <Dialog title="Settings" size="wide">
      <div className="dialog-tabs">
        <Tabs label="Settings" tabs={[...PAGES]} value={shown} onChange={setShown}>
          <WithState>{(state) => <View state={state} />}</WithState>
        </Tabs>
      </div>
    </Dialog>
  );
}
