import { GitBranch, type LucideIcon, Minimize2, RefreshCcw, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Basis, Relation } from '../../src/model/turn';
import type { TurnOutline } from '../../src/service/conversations';
import { selectExchange } from '../state/selection';
import { Badge } from '../ui/badge';
import { formatClock, formatCompact, formatCost, formatDuration, formatPercent } from '../ui/format';
import { cacheMissesIn, repairsIn, stallsIn } from './marks';
import { cachedShare, missedCache } from './run-figures';

const RELATIONS: Partial<Record<Relation, { word: string; icon: LucideIcon }>> = {
  retry: { word: 'retry', icon: RotateCw },
  branch: { word: 'branch', icon: GitBranch },
  compacted: { word: 'history compacted', icon: Minimize2 },
  restarted: { word: 'new history', icon: RefreshCcw },
};

const BASES: Record<Basis, { word: string; why: string }> = {
  'response-id': { word: 'by response id', why: 'The request names that reply by its id.' },
  session: { word: 'by session', why: 'Both requests name the same session.' },
  history: { word: 'inferred', why: 'Nothing names the link: it is inferred from the history that they share.' },
};

function figuresOf(turn: TurnOutline): string {
  const { usage, duration, cost, costIsPartial } = turn;
  const { input, output } = usage ?? {};
  const cached = cachedShare(turn);
  return [
    input !== undefined && `${formatCompact(input)} in`,
    cached !== null && !missedCache(turn) && `${formatPercent(cached)} cached`,
    output !== undefined && `${formatCompact(output)} out`,
    duration !== null && formatDuration(duration),
    cost !== null && `${costIsPartial ? 'at least ' : ''}${formatCost(cost)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function TurnHeading({ outline, number }: { outline: TurnOutline; number: number }): ReactNode {
  const { id, parent, basis } = outline;
  const relation = RELATIONS[outline.relation];
  const marks = [cacheMissesIn, stallsIn, repairsIn].flatMap((find) => find(outline));
  return (
    <header className="row wrap turn-head">
      <h3>Turn {number}</h3>
      <button
        type="button"
        className="link number"
        title="Open this exchange"
        onClick={() => selectExchange(id, { tab: 'blocks' })}
      >
        #{id}
      </button>
      {relation && (
        <Badge tone="info" icon={relation.icon}>
          {relation.word}
        </Badge>
      )}
      {basis && (
        <span className="faint small" title={BASES[basis].why}>
          {parent !== null && `follows #${parent}, `}
          {BASES[basis].word}
        </span>
      )}
      {marks.map(({ words, tone, icon: Icon, open }, at) => (
        <button key={at} type="button" className="badge turn-mark" data-tone={tone} title={words} onClick={open}>
          <Icon />
          <span className="truncate">{words}</span>
        </button>
      ))}
      <span className="grow" />
      <span className="faint small number" title={`Started at ${formatClock(outline.startedAt)}`}>
        {figuresOf(outline)}
      </span>
    </header>
  );
}
