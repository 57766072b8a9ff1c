import { GitCompareArrows, Pin, PinOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Comparison } from '../../src/service/conversations';
import { RoundTripView, warnsOfRoundTrip } from '../conversation/round-trip';
import { useConversation } from '../conversation/use-conversation';
import type { TabProps } from '../exchange/tab';
import { useList } from '../state/list';
import { readOnly, service } from '../state/service';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { Input } from '../ui/fields';
import { formatCount } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { toggleBaseline, useBaseline } from './baseline';
import { DiffSectionView } from './diff-section';
import './compare.css';

function CacheVerdict({ comparison, before }: { comparison: Comparison; before: number }): ReactNode {
  const { cacheBreak: broken, cacheMiss } = comparison;
  if (cacheMiss !== null) {
    return (
      <Callout tone="info">
        The prompt begins with all of #{before}, yet the server read {formatCount(cacheMiss)} of those tokens again. Its
        cache may have expired, or it drops the reasoning of finished turns.
      </Callout>
    );
  }
  if (!broken) return <Callout tone="ok">The prompt begins with all of #{before}, so a cache can reuse it.</Callout>;
  const tokens = formatCount(broken.tokens);
  return (
    <Callout tone="warning">
      <strong>The cache breaks</strong> where <Sentence text={broken.description} />.{' '}
      {broken.measured ? `The server read ${tokens} tokens again.` : `That costs about ${tokens} cached tokens.`}
    </Callout>
  );
}

function Differences({ before, exchange }: TabProps & { before: number }): ReactNode {
  const { id, outcome } = exchange;
  const query = useQuery(() => service.compareExchanges({ before, after: id }), [before, id, outcome]);
  function show(comparison: Comparison): ReactNode {
    const { sections, sharesCache, cacheBreak, sentBack } = comparison;
    return (
      <div className="scroll">
        {(sharesCache || sentBack) && (
          <div className="stack padded">
            {sharesCache && <CacheVerdict comparison={comparison} before={before} />}
            {sentBack && <RoundTripView roundTrip={sentBack} warned={warnsOfRoundTrip(exchange)} />}
          </div>
        )}
        {sections.map((section) => (
          <DiffSectionView key={section.name} section={section} breaks={cacheBreak?.section === section.name} />
        ))}
      </div>
    );
  }
  return <Loaded query={query}>{show}</Loaded>;
}

export function CompareView({ exchange }: TabProps): ReactNode {
  const { id } = exchange;
  const conversation = useConversation(exchange);
  const baseline = useBaseline((state) => state.id);
  const listed = useList(({ exchanges }) => exchanges.findLast((other) => other.id < id)?.id);
  // An exported page holds the comparison with the exchange before, whatever a filter hides.
  const exported = useQuery(async () => (readOnly ? service.listExchanges({ before: id, limit: 1 }) : null), [id]);
  const above = readOnly ? exported.data?.exchanges[0]?.id : listed;
  const [typed, setTyped] = useState<string | null>(null);
  const parent = conversation.data?.turns.find((turn) => turn.id === id)?.parent;
  const usual = conversation.data === undefined ? undefined : (exchange.resendOf ?? parent ?? above);
  const chosen = typed ?? String((baseline === id ? null : baseline) ?? usual ?? '');
  const before = /^\d{1,15}$/.test(chosen) ? Number(chosen) : null;
  const note = before === null ? '' : before === baseline ? 'the baseline' : before === parent ? 'the turn before' : '';
  return (
    <>
      <div className="toolbar compare-bar">
        <span className="soft">Changes since #</span>
        <Input aria-label="Exchange to compare with" inputMode="numeric" value={chosen} onChange={setTyped} />
        <span className="faint truncate grow">{note}</span>
        <Button variant="ghost" icon={baseline === id ? PinOff : Pin} onClick={() => toggleBaseline(exchange)}>
          {baseline === id ? 'Clear the baseline' : 'Use as baseline'}
        </Button>
      </div>
      {before === null ? (
        <EmptyState icon={GitCompareArrows} title="Choose an exchange to compare with">
          Type its number, or make this one the baseline and open another.
        </EmptyState>
      ) : (
        <Differences key={before} before={before} exchange={exchange} />
      )}
    </>
  );
}
