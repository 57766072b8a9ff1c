import { type ReactNode, useMemo } from 'react';
import { create } from 'zustand';
import type { ExchangeDetail } from '../../src/service/captures';
import type { TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { Segmented } from '../ui/fields';
import { formatCount } from '../ui/format';
import { useQuery } from '../ui/use-query';
import { useThrottled } from '../ui/use-throttled';
import { Losses } from './losses';
import { pairContents } from './pairing';
import { ReplyPairs } from './reply-pairs';
import { RequestPairs } from './request-pairs';
import { StreamPairs } from './stream-pairs';

const PARTS = [
  { value: 'request', label: 'Request' },
  { value: 'reply', label: 'Reply' },
  { value: 'streams', label: 'Streams' },
] as const;

/** It outlasts the view, so that J and K compare the same thing in each exchange. */
const usePart = create<{ part: (typeof PARTS)[number]['value'] }>(() => ({ part: 'request' }));

/** Patches carry only the client's blocks, so while it streams both legs are fetched together. */
function useBothLegs(exchange: ExchangeDetail, wanted: boolean): ExchangeDetail {
  const isLive = wanted && exchange.outcome === 'open';
  const growth = useThrottled(exchange.frameCount, 400);
  const { data } = useQuery(async () => (isLive ? service.getExchange({ id: exchange.id }) : null), [isLive, growth]);
  return isLive && data ? data : exchange;
}

function lossCount({ losses, outcome }: ExchangeDetail): string {
  if (losses.length === 0) return outcome === 'open' ? '' : 'Nothing was lost';
  return `${formatCount(losses.length)} ${losses.length === 1 ? 'loss' : 'losses'}`;
}

export function TranslationView(props: TabProps): ReactNode {
  const { part } = usePart();
  const exchange = useBothLegs(props.exchange, part !== 'request');
  const { served, blocks } = exchange;
  const pairs = useMemo(() => pairContents(served?.blocks ?? [], blocks), [served, blocks]);
  if (!served) return null;
  return (
    <>
      <div className="toolbar">
        <Segmented
          label="Part"
          value={part}
          options={PARTS}
          onChange={(chosen) => usePart.setState({ part: chosen })}
        />
        <span className="grow" />
        <span className="soft number">{lossCount(exchange)}</span>
      </div>
      <Losses exchange={exchange} />
      {part === 'request' && <RequestPairs exchange={exchange} serverApi={served.api} />}
      {part === 'reply' && <ReplyPairs exchange={exchange} served={served} pairs={pairs} />}
      {part === 'streams' && <StreamPairs exchange={exchange} served={served} pairs={pairs} />}
    </>
  );
}
