import './rules.css';
import { WandSparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEngine } from '../state/engine';
import { readOnly } from '../state/service';
import { Badge } from '../ui/badge';
import { revealRule } from './view';

export const LossyBadge = (): ReactNode => (
  <Badge tone="warning" title="It drops or alters information">
    lossy
  </Badge>
);

/** A rule's id, which opens it in the rules pane. */
export function RuleLink({ id, lossy }: { id: string; lossy?: boolean }): ReactNode {
  const title = useEngine(({ rules }) => rules?.rules.find((rule) => rule.id === id)?.title);
  return (
    <button
      type="button"
      className="row rule-link"
      title={title}
      disabled={readOnly || !title}
      onClick={() => revealRule(id)}
    >
      <WandSparkles />
      <span className="mono truncate">{id}</span>
      {lossy && <LossyBadge />}
    </button>
  );
}
