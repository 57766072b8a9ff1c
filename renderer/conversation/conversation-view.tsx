import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Conversation, TurnOutline } from '../../src/service/conversations';
import { CommandButton } from '../commands/command-button';
import type { TabProps } from '../exchange/tab';
import { useLayout } from '../state/layout';
import { selectExchange } from '../state/selection';
import { Select, Switch } from '../ui/fields';
import { formatCompact, formatCost, formatPercent, plural } from '../ui/format';
import { EmptyState, Loaded } from '../ui/states';
import { timelineCommand } from './commands';
import { toggleMarkdown, useMarkdown } from './markdown';
import { cachedShare, sumOf } from './run-figures';
import { RunTimeline } from './run-timeline';
import { Transcript } from './transcript';
import { useConversation } from './use-conversation';
import './conversation.css';

function totalsOf(turns: TurnOutline[]): string {
  const input = sumOf(turns, ({ usage }) => usage?.input);
  const cached = sumOf(turns, ({ usage }) => usage?.cacheRead);
  const output = sumOf(turns, ({ usage }) => usage?.output);
  const cost = sumOf(turns, (turn) => turn.cost);
  const tellsOfCache = turns.some((turn) => cachedShare(turn) !== null);
  const unpriced = turns.some((turn) => turn.costIsPartial);
  return [
    input && `${formatCompact(input)} in`,
    tellsOfCache && `${formatPercent(cached / input)} cached`,
    output && `${formatCompact(output)} out`,
    cost && `${unpriced ? 'at least ' : ''}${formatCost(cost)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function Toolbar({ conversation: { turns, related } }: { conversation: Conversation }): ReactNode {
  const markdown = useMarkdown(({ on }) => on);
  const timeline = useLayout((layout) => layout.timeline);
  const others = related.map(({ id, asked }) => ({ value: String(id), label: `#${id} ${asked.slice(0, 60)}` }));
  return (
    <div className="toolbar conversation-bar">
      <strong className="number">{plural(turns.length, 'turn')}</strong>
      <span className="faint number truncate grow">{totalsOf(turns)}</span>
      {others.length > 0 && (
        <Select
          label="Other conversations under the same session header"
          value=""
          options={[{ value: '', label: `${others.length} related` }, ...others]}
          onChange={(id) => selectExchange(Number(id))}
        />
      )}
      <span className="soft">Markdown</span>
      <Switch label="Markdown" value={markdown} onChange={toggleMarkdown} />
      <CommandButton command={timelineCommand} aria-pressed={timeline} />
    </div>
  );
}

function Run({ turns, current }: { turns: TurnOutline[]; current: number }): ReactNode {
  const timeline = useLayout((layout) => layout.timeline);
  const [goal, setGoal] = useState<{ turn: number } | null>(null);
  const [inView, setInView] = useState<[number, number]>([0, 0]);
  return (
    <>
      {timeline && turns.length > 1 && (
        <RunTimeline turns={turns} current={current} inView={inView} onGo={(turn) => setGoal({ turn })} />
      )}
      <Transcript turns={turns} current={current} goal={goal} onView={setInView} />
    </>
  );
}

export function ConversationView({ exchange }: TabProps): ReactNode {
  return (
    <Loaded query={useConversation(exchange)}>
      {(conversation) =>
        conversation ? (
          <>
            <Toolbar conversation={conversation} />
            <Run turns={conversation.turns} current={exchange.id} />
          </>
        ) : (
          <EmptyState icon={MessagesSquare} title="In no conversation">
            This exchange has no prompt that could be read.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
