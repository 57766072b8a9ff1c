import { Equal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Change, Leg, Side } from '../../src/model/capture';
import { RuleLink } from '../rules/rule-link';
import { showTab } from '../state/selection';
import { service } from '../state/service';
import { Losses } from '../translation/losses';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { DiffView } from '../ui/diff-view';
import { Segmented } from '../ui/fields';
import { formatBytes, plural } from '../ui/format';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { headText, SIDE_TITLES } from './http-heads';
import type { TabProps } from './tab';

const LONGEST_DIFF = 8_000_000;
const LEGS: Record<Leg, { label: string; before: Side; after: Side }> = {
  request: { label: 'Request', before: 'request', after: 'forwarded' },
  reply: { label: 'Reply', before: 'response', after: 'delivered' },
};
const PARTS = [
  { value: 'body', label: 'Body' },
  { value: 'headers', label: 'Headers' },
] as const;

export function ChangeList({ changes }: { changes: Change[] }): ReactNode {
  return (
    <ul className="change-list" aria-label="Rules that changed it">
      {changes.map(({ rule, leg, count, places }) => (
        <li key={`${rule} ${leg}`} className="row">
          <RuleLink id={rule} />
          <span className="soft number">{plural(count, 'edit')}</span>
          <span className="grow truncate mono faint" title={places.join('\n')}>
            {places.join(', ').replaceAll(', event ', ', ')}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Diff({ before, after }: { before: string; after: string }): ReactNode {
  if (before === after) return <EmptyState icon={Equal} title="No difference in this part" />;
  return <DiffView label="Before and after" before={before} after={after} />;
}

function BodyDiff({ exchange, leg }: TabProps & { leg: Leg }): ReactNode {
  const { before, after } = LEGS[leg];
  const load = (side: Side): ReturnType<typeof service.getBody> =>
    service.getBody({ id: exchange.id, side, limit: LONGEST_DIFF });
  const query = useQuery(() => Promise.all([load(before), load(after)]), [exchange.outcome]);
  return (
    <Loaded query={query}>
      {([old, now]) => (
        <>
          {(old.truncated || now.truncated) && (
            <Callout banner tone="info">
              Only the first {formatBytes(LONGEST_DIFF)} are compared.
            </Callout>
          )}
          {old.binary || now.binary ? (
            <EmptyState title="These bodies are binary">The Events view shows both sides.</EmptyState>
          ) : (
            <Diff before={old.content} after={now.content} />
          )}
        </>
      )}
    </Loaded>
  );
}

export function ChangesView({ exchange }: TabProps): ReactNode {
  const legs = (['request', 'reply'] as const).filter(
    (each) => exchange[LEGS[each].before] && exchange[LEGS[each].after],
  );
  const [chosen, setChosen] = useState<Leg | null>(null);
  const [part, setPart] = useState<'body' | 'headers'>('body');
  const leg = chosen ?? legs[0];
  if (!leg)
    return (
      <EmptyState icon={Equal} title="No rule changed this exchange">
        Its bytes passed through as they were.
      </EmptyState>
    );
  const { before, after } = LEGS[leg];
  return (
    <>
      <div className="toolbar changes-bar">
        {legs.length > 1 ? (
          <Segmented
            label="Leg"
            value={leg}
            options={legs.map((value) => ({ value, label: LEGS[value].label }))}
            onChange={setChosen}
          />
        ) : (
          <strong>{LEGS[leg].label}</strong>
        )}
        <Segmented label="Part" value={part} options={PARTS} onChange={setPart} />
        <span className="small number diff-key">
          <span className="toned" data-tone="error">
            − {SIDE_TITLES[before]}
          </span>
          <span className="toned" data-tone="ok">
            + {SIDE_TITLES[after]}
          </span>
        </span>
      </div>
      {exchange.served && (
        <Callout banner tone="info" actions={<Button onClick={() => showTab('translation')}>Show the parts</Button>}>
          The two sides are in different APIs, so most lines differ.
        </Callout>
      )}
      <ChangeList changes={exchange.changes.filter((change) => change.leg === leg)} />
      <Losses exchange={exchange} />
      {part === 'body' ? (
        <BodyDiff key={leg} exchange={exchange} leg={leg} />
      ) : (
        <Diff before={headText(exchange[before])} after={headText(exchange[after])} />
      )}
    </>
  );
}
