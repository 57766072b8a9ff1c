import type { ReactNode } from 'react';
import type { Outcome } from '../../src/model/capture';
import type { Finding } from '../../src/model/finding';
import type { ExchangeSummary } from '../../src/service/captures';
import { useIsHeld } from '../state/engine';
import { Badge, TONE_ICONS, type Tone } from '../ui/badge';
import { plural } from '../ui/format';

/** How an exchange ended, when it did not end well. */
export const ENDINGS: Partial<Record<Outcome, { word: string; sentence: string }>> = {
  'client-aborted': { word: 'left', sentence: 'The client hung up before the reply ended.' },
  'upstream-failed': { word: 'cut', sentence: 'The connection to the server failed.' },
  interrupted: { word: 'lost', sentence: 'Midstream stopped before this exchange ended. This is what had arrived.' },
};

function OpenBadge({ id }: { id: number }): ReactNode {
  return useIsHeld(id) ? (
    <Badge tone="warning" title="A breakpoint holds it. The server has not been sent anything.">
      held
    </Badge>
  ) : (
    <span className="badge live" data-tone="accent">
      live
    </span>
  );
}

export function StatusBadge({ exchange }: { exchange: ExchangeSummary }): ReactNode {
  const { status, outcome, error } = exchange;
  if (outcome === 'open') return <OpenBadge id={exchange.id} />;
  const ending = ENDINGS[outcome];
  const refused = status !== null && status >= 400;
  const tone: Tone = refused || error ? 'error' : ending ? 'warning' : 'neutral';
  const word = ending?.word ?? (error ? 'error' : status);
  return (
    <Badge tone={tone} title={ending?.sentence ?? error?.message}>
      {refused ? status : word}
    </Badge>
  );
}

/** How many findings have the worst severity among them. Those that are only `info` are not counted. */
export function FindingCounts({ findings }: { findings: Finding[] }): ReactNode {
  const worst = findings.some(({ severity }) => severity === 'error') ? 'error' : 'warning';
  const count = findings.filter(({ severity }) => severity === worst).length;
  if (count === 0) return null;
  return (
    <Badge tone={worst} icon={TONE_ICONS[worst]} title={plural(count, worst)}>
      {count}
      <span className="visually-hidden">{worst}</span>
    </Badge>
  );
}
