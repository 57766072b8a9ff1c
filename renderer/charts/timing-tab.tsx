import type { ReactNode } from 'react';
import type { ExchangeDetail } from '../../src/service/captures';
import { useConversation } from '../conversation/use-conversation';
import type { ExchangeTab, TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { formatCost, formatCount, formatDuration, formatPercent } from '../ui/format';
import { Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { ContextGrowth } from './context-growth';
import { StreamChart } from './stream-timeline';
import { Waterfall } from './waterfall';
import './charts.css';

/** A reply that arrived faster than this came in one piece, and has no rate. */
const SHORTEST_STREAM = 5;

function figuresOf({ usage, firstTokenAt, blocks, cost }: ExchangeDetail): Record<string, string | null> {
  const { input, output, cacheRead } = usage ?? {};
  const streamed = blocks.reduce((last, block) => Math.max(last, block.lastAt), 0) - (firstTokenAt ?? Number.NaN);
  return {
    'First token': firstTokenAt === null ? null : formatDuration(firstTokenAt),
    'Tokens a second':
      output && streamed >= SHORTEST_STREAM ? formatCount(Math.round((1000 * output) / streamed)) : null,
    'Tokens in': input === undefined ? null : formatCount(input),
    Cached: input && cacheRead !== undefined ? formatPercent(cacheRead / input) : null,
    'Tokens out': output === undefined ? null : formatCount(output),
    Cost: cost === null ? null : formatCost(cost),
  };
}

function Chart({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <figure className="chart">
      <figcaption className="eyebrow">{title}</figcaption>
      {children}
    </figure>
  );
}

function TimingView({ exchange }: TabProps): ReactNode {
  const { id, outcome, frameCount } = exchange;
  const timeline = useQuery(() => service.getTimeline({ id }), [id, outcome, frameCount]);
  const conversation = useConversation(exchange);
  return (
    <div className="scroll timing">
      {exchange.api !== 'http' && (
        <dl className="figures">
          {Object.entries(figuresOf(exchange)).map(([name, value]) => (
            <div key={name}>
              <dt className="faint small truncate">{name}</dt>
              <dd className={value ? 'number' : 'faint'}>{value ?? '–'}</dd>
            </div>
          ))}
        </dl>
      )}
      <Chart title="This stream">
        <Loaded query={timeline}>{(data) => <StreamChart exchange={exchange} timeline={data} />}</Loaded>
      </Chart>
      <Loaded query={conversation}>
        {(data) =>
          data && (
            <>
              <Chart title="Context by turn">
                <ContextGrowth turns={data.turns} current={id} />
              </Chart>
              <Chart title="Waterfall of the conversation">
                <Waterfall turns={data.turns} current={id} />
              </Chart>
            </>
          )
        }
      </Loaded>
    </div>
  );
}

export const timingTab: ExchangeTab = { id: 'timing', title: 'Timing', view: TimingView };
