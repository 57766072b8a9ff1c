import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { refresh, useEngine } from '../state/engine';
import { connect } from '../state/live';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { Sentence } from '../ui/sentence';
import { attempt } from '../ui/toast';

export function LostConnection(): ReactNode {
  if (useEngine((engine) => engine.connection) !== 'lost') return null;
  return (
    <Callout banner tone="warning" actions={<Button onClick={connect}>Try now</Button>}>
      <strong>This window has lost its connection to Midstream, and keeps trying.</strong> If Midstream was restarted,
      open the address that it printed.
    </Callout>
  );
}

async function dismiss(id: string): Promise<void> {
  await service.dismissNotice({ id });
  await refresh.state();
}

export function Notices(): ReactNode {
  return useEngine((engine) => engine.state?.notices)?.map(({ id, severity, message }) => (
    <Callout
      key={id}
      banner
      tone={severity}
      actions={<IconButton icon={X} label="Dismiss" onClick={() => attempt(() => dismiss(id))} />}
    >
      <Sentence text={message} />
    </Callout>
  ));
}
