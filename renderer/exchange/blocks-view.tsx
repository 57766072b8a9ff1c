import { CirclePause, Inbox } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { Block } from '../../src/model/block';
import { isEnabled } from '../commands/command';
import { CommandButton } from '../commands/command-button';
import { useCommands } from '../commands/context';
import { FoundHere } from '../search/found-here';
import { useIsHeld } from '../state/engine';
import { selectBlock, showTab, useSelection } from '../state/selection';
import { Button } from '../ui/button';
import { ContentCard } from '../ui/content-card';
import { Segmented } from '../ui/fields';
import { formatDuration } from '../ui/format';
import { LongText } from '../ui/long-text';
import { EmptyState, LoadingState } from '../ui/states';
import { VirtualList } from '../ui/virtual-list';
import { isTimed, type TabProps } from './tab';

interface BlockCardProps {
  block: Block;
  lit: boolean;
  streaming: boolean;
  timed: boolean;
  /** Only the first choice is linked to its events. */
  linked: boolean;
}

const BlockCard = memo(function BlockCard({ block, lit, streaming, timed, linked }: BlockCardProps): ReactNode {
  const { index, frames, firstAt, lastAt, closed } = block;
  const first = (frames[0]?.[0] ?? 0) + 1;
  const last = (frames.at(-1)?.[1] ?? 0) + 1;
  const select = (): void => selectBlock(index);
  const aside = (
    <>
      {streaming && !closed && (
        <span className="badge live" data-tone="accent">
          streaming
        </span>
      )}
      {timed && (
        <span className="faint small number block-timing" title="When it began, and how long it took">
          at {formatDuration(firstAt)}
          {lastAt - firstAt >= 1 && ` for ${formatDuration(lastAt - firstAt)}`}
        </span>
      )}
      {linked && (
        <button type="button" className="link small number" onClick={() => showTab('events')}>
          {first === last ? `event ${first}` : `events ${first}–${last}`}
        </button>
      )}
    </>
  );
  return (
    <FoundHere is={lit}>
      <ContentCard content={block} index={index} lit={lit} aside={aside} onClick={linked ? select : undefined} />
    </FoundHere>
  );
});

/** By command. A failure that no rule repairs should still lead somewhere. */
const NEXT_STEPS: Record<string, string> = {
  'edit-and-resend': 'Edit the request',
  shrink: 'Shrink it',
  'export-exchange': 'Keep it as a test',
};

function NextSteps(): ReactNode {
  const steps = useCommands().filter((command) => command.id in NEXT_STEPS && isEnabled(command));
  return (
    <div className="row wrap">
      {steps.map((command) => (
        <CommandButton key={command.id} command={command}>
          {NEXT_STEPS[command.id]}
        </CommandButton>
      ))}
    </div>
  );
}

function NoBlocks({ exchange }: TabProps): ReactNode {
  const { id, outcome, error, status } = exchange;
  if (useIsHeld(id))
    return (
      <EmptyState icon={CirclePause} title="A breakpoint holds this request">
        It goes to the server when you press Continue in the banner above.
      </EmptyState>
    );
  if (outcome === 'open')
    return <LoadingState text={status === null ? 'Waiting for the server…' : 'Waiting for the first token…'} />;
  if (error) {
    // With no reply the words are Midstream's own, and a finding above may have them.
    const repeated = !exchange.response && exchange.findings.some(({ message }) => message.includes(error.message));
    return (
      <div className="scroll padded stack">
        <h3 className="eyebrow">{exchange.response ? 'The error, in place of a reply' : 'No reply came'}</h3>
        {!repeated && <LongText label="Error" as="json" text={error.message} />}
        <NextSteps />
      </div>
    );
  }
  return (
    <EmptyState
      icon={Inbox}
      title="This reply has no blocks"
      action={<Button onClick={() => showTab('raw')}>Show the raw reply</Button>}
    />
  );
}

export function BlocksView({ exchange }: TabProps): ReactNode {
  const [choice, setChoice] = useState(0);
  const lit = useSelection(({ block }) => (choice === 0 ? block : null));
  const choices = [exchange, ...exchange.otherChoices];
  const blocks = choices[choice]?.blocks ?? [];
  const streaming = exchange.outcome === 'open';
  return (
    <>
      {choices.length > 1 && (
        <div className="toolbar">
          <Segmented
            label="Choice"
            value={String(choice)}
            options={choices.map((_, at) => ({ value: String(at), label: `Choice ${at}` }))}
            onChange={(value) => setChoice(Number(value))}
          />
          <span className="faint">{choices[choice]?.finishReason}</span>
        </div>
      )}
      {blocks.length === 0 ? (
        <NoBlocks exchange={exchange} />
      ) : (
        <VirtualList
          key={choice}
          label="Blocks"
          className="card-list"
          count={blocks.length}
          rowHeight={90}
          measure
          reveal={lit}
          follow={streaming}
        >
          {(at) =>
            blocks[at] && (
              <BlockCard
                block={blocks[at]}
                lit={at === lit}
                streaming={streaming}
                timed={isTimed(exchange)}
                linked={choice === 0}
              />
            )
          }
        </VirtualList>
      )}
    </>
  );
}
