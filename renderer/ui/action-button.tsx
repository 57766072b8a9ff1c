import { type ReactNode, useState } from 'react';
import { Button, type ButtonProps } from './button';
import { Spinner } from './states';
import { attempt } from './toast';

/** A button for slow work: it shows that it is busy, cannot start the work twice, and reports a failure. */
export function ActionButton({ action, icon, children, ...rest }: ButtonProps & { action(): unknown }): ReactNode {
  const [busy, setBusy] = useState(false);
  const start = async (): Promise<void> => {
    if (busy) return;
    setBusy(true);
    await attempt(action);
    setBusy(false);
  };
  return (
    <Button icon={busy ? undefined : icon} aria-busy={busy} onClick={start} {...rest}>
      {busy && <Spinner />}
      {children}
    </Button>
  );
}
