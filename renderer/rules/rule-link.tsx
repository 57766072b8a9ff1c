import './rules.css';
import { Server, WandSparkles } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import type { Fix } from '../../src/model/finding';
import { describeServerFix, isServerFix } from '../../src/model/server-fix';
import { showServerOfExchange } from '../servers/shown';
import { useEngine } from '../state/engine';
import { readOnly } from '../state/service';
import { Badge } from '../ui/badge';
import { revealRule } from './view';

export const LossyBadge = (): ReactNode => (
  <Badge tone="warning" title="It drops or alters information">
    lossy
  </Badge>
);

/** One step of a fix: a rule, or a change to the server's settings. */
export function FixStep({ step }: { step: Fix }): ReactNode {
  if (!isServerFix(step)) return <RuleLink id={step.rule} lossy={step.lossy} />;
  return (
    <span className="row rule-link">
      <Server />
      <span className="truncate">{describeServerFix(step)}</span>
    </span>
  );
}

/** A rule's id, which opens it in the rules pane. From an exchange, it opens it for that exchange's server. */
export function RuleLink({ id, lossy }: { id: string; lossy?: boolean }): ReactNode {
  const title = useEngine(({ rules }) => rules?.rules.find((rule) => rule.id === id)?.title);
  async function open({ currentTarget }: MouseEvent): Promise<void> {
    if (currentTarget.closest('main')) await showServerOfExchange();
    revealRule(id);
  }
  return (
    <button type="button" className="row rule-link" title={title} disabled={readOnly || !title} onClick={open}>
      <WandSparkles />
      <span className="mono truncate">{id}</span>
      {lossy && <LossyBadge />}
    </button>
  );
}
