import './experiment.css';
import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { upstreamOf } from '../../src/model/settings';
import type { ExchangeDetail } from '../../src/service/captures';
import { FindingCounts, StatusBadge } from '../exchange/marks';
import { statsOf } from '../exchange/stats';
import type { TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { ContentCard } from '../ui/content-card';
import { LongText } from '../ui/long-text';
import { EmptyState, Loaded, LoadingState } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { VirtualList } from '../ui/virtual-list';

function Reply({ exchange: { id, blocks, error, outcome } }: TabProps): ReactNode {
  const streaming = outcome === 'open';
  if (blocks.length === 0 && !error)
    return streaming ? <LoadingState text="Waiting for the server…" /> : <EmptyState icon={Inbox} title="No blocks" />;
  const renderRow = (at: number): ReactNode => {
    const block = blocks[at];
    if (block) return <ContentCard content={block} index={at} />;
    return (
      <div className="callout reply-error" data-tone="error">
        <LongText label="Error" as="json" text={error?.message ?? ''} />
      </div>
    );
  };
  return (
    <VirtualList
      label={`Reply #${id}`}
      className="card-list"
      count={blocks.length + (error ? 1 : 0)}
      rowHeight={90}
      measure
      follow={streaming}
    >
      {renderRow}
    </VirtualList>
  );
}

export function ReplyColumn({ title, exchange }: { title: string; exchange: ExchangeDetail }): ReactNode {
  const { id, url, route, findings } = exchange;
  const stats = statsOf(exchange)
    .map(([label, value]) => `${label} ${value}`)
    .join(' · ');
  return (
    <section className="framed fill" aria-label={title}>
      <div className="toolbar">
        <StatusBadge exchange={exchange} />
        <h3 className="number">
          {title}, #{id}
        </h3>
        <span className="grow truncate faint">{route ? `@${route}` : upstreamOf(url)}</span>
        <FindingCounts findings={findings} />
      </div>
      <Reply key={id} exchange={exchange} />
      <p className="reply-stats faint small truncate" title={stats}>
        {stats}
      </p>
    </section>
  );
}

export function SideBySide({ exchange }: TabProps): ReactNode {
  const earlier = useQuery(() => service.getExchange({ id: exchange.resendOf ?? exchange.id }), []);
  return (
    <div className="replies padded">
      <Loaded query={earlier}>{(before) => <ReplyColumn title="Before" exchange={before} />}</Loaded>
      <ReplyColumn title="Resent" exchange={exchange} />
    </div>
  );
}
