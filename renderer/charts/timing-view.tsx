import type { ReactNode } from 'react';
import { useConversation } from '../conversation/use-conversation';
import { isTimed, type TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { useThrottled } from '../ui/use-throttled';
import { ContextGrowth } from './context-growth';
import { StreamChart } from './stream-timeline';
import { Waterfall } from './waterfall';
import './charts.css';

function Chart({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <figure className="chart">
      <figcaption className="eyebrow">{title}</figcaption>
      {children}
    </figure>
  );
}

export function TimingView({ exchange }: TabProps): ReactNode {
  const { id, outcome, frameCount } = exchange;
  const timeline = useQuery(() => service.getTimeline({ id }), [id, outcome, useThrottled(frameCount, 200)]);
  const conversation = useConversation(exchange);
  return (
    <div className="scroll">
      <Chart title="This stream">
        {isTimed(exchange) ? (
          <Loaded query={timeline}>{(data) => <StreamChart exchange={exchange} timeline={data} />}</Loaded>
        ) : (
          <p className="faint">This capture holds no times.</p>
        )}
      </Chart>
      <Loaded query={conversation}>
        {(data) =>
          data && (
            <>
              <Chart title="Context by turn">
                <ContextGrowth turns={data.turns} current={id} />
              </Chart>
              {data.turns.some(isTimed) && (
                <Chart title="Waterfall of the conversation">
                  <Waterfall turns={data.turns} current={id} />
                </Chart>
              )}
            </>
          )
        }
      </Loaded>
    </div>
  );
}
