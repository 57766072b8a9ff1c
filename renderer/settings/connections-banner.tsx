import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ConnectionRow } from '../../src/service/engine';
import { useEngine } from '../state/engine';
import { ActionButton } from '../ui/action-button';
import { Callout } from '../ui/badge';
import { IconButton } from '../ui/button';
import { plural } from '../ui/format';
import { openSettings } from './commands';
import { byHost, intercept, isMended, nameOf } from './connections';

const HEADLINES: Record<ConnectionRow['kind'], (host: string) => string> = {
  'handshake-failed': (host) => `The TLS handshake for ${host} failed.`,
  refused: (host) => (host ? `A connection to ${host} failed.` : 'The proxy met an error.'),
  unrecorded: () => 'Some traffic was not recorded.',
  tunnelled: (host) => `${host} was tunnelled.`,
};

/** The newest connection of each kind that gave no exchange. A host that was dismissed stays quiet. */
export function ConnectionsBanner(): ReactNode {
  const state = useEngine((engine) => engine.state);
  const [dismissed, setDismissed] = useState<string[]>([]);
  if (!state) return null;
  const news = byHost(state.connections).filter(
    (row) => !dismissed.includes(nameOf(row)) && !isMended(row, state.settings),
  );

  return Object.entries(HEADLINES).map(([kind, headline]) => {
    const rows = news.filter((row) => row.kind === kind);
    const [newest] = rows;
    if (!newest) return null;
    const { host, detail } = newest;
    const actions = (
      <>
        {kind === 'tunnelled' && (
          <ActionButton aria-label={`Intercept ${host}`} action={() => intercept(host)}>
            Intercept
          </ActionButton>
        )}
        <ActionButton action={() => openSettings('hosts')}>
          {rows.length > 1 ? `Show ${plural(rows.length, 'host')}` : 'Details'}
        </ActionButton>
        <IconButton icon={X} label="Dismiss" onClick={() => setDismissed([...dismissed, ...rows.map(nameOf)])} />
      </>
    );
    return (
      <Callout key={kind} banner tone={kind === 'tunnelled' ? 'info' : 'warning'} actions={actions}>
        <strong>{headline(host)}</strong> {detail}
      </Callout>
    );
  });
}
