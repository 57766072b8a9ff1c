import { ArrowDown, FileQuestion } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { formatPath } from '../../src/model/json';
import { shownJson, shownValue } from '../../src/model/long-integers';
import type { Message, Part, Prompt, ToolSpec } from '../../src/model/prompt';
import { FoundHere } from '../search/found-here';
import { showTab, useSelection } from '../state/selection';
import { service } from '../state/service';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ContentCard } from '../ui/content-card';
import { Disclosure } from '../ui/disclosure';
import { Segmented } from '../ui/fields';
import { plural } from '../ui/format';
import { LongText } from '../ui/long-text';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { VirtualList } from '../ui/virtual-list';
import { SIDE_TITLES } from './http-heads';
import type { TabProps } from './tab';

/** One line of the transcript. Only the first part of a message has its label. */
interface Line {
  label: string;
  body: ReactNode;
  path?: string;
}

export function Tool({ tool }: { tool: ToolSpec }): ReactNode {
  const summary = (
    <>
      <strong className="mono truncate tool-name">
        {tool.namespace ? `${tool.namespace}.${tool.name}` : tool.name}
      </strong>
      {tool.type !== 'function' && tool.type !== tool.name && <Badge>{tool.type}</Badge>}
      <span className="faint truncate">{tool.description?.slice(0, 200)}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div className="stack tool-detail">
        {tool.description && <LongText label="Description" text={tool.description} clamp />}
        {tool.schema !== undefined && <LongText label="Schema" as="json" text={shownJson(tool.schema)} />}
      </div>
    </Disclosure>
  );
}

function folded(label: string, summary: string, content: ReactNode): Line {
  return {
    label,
    body: (
      <Disclosure className="prompt-section" summary={<span className="mono soft truncate">{summary}</span>}>
        {content}
      </Disclosure>
    ),
  };
}

function partLines(role: Message['role'], parts: Part[]): Line[] {
  if (parts.length === 0) return [{ label: role, body: <p className="prompt-section faint">No content</p> }];
  return parts.map((part, at) => ({
    label: at === 0 ? role : '',
    path: formatPath(part.path),
    body: (
      <ContentCard
        content={part}
        clamp
        aside={<span className="mono faint truncate part-path">{formatPath(part.path)}</span>}
      />
    ),
  }));
}

function linesOf({ parameters, previousResponseId, tools, system, messages }: Prompt): Line[] {
  const options = Object.entries(parameters).map(([name, value]) =>
    typeof value === 'object' ? name : `${name}: ${shownValue(value)}`,
  );
  const lines: Line[] = [];
  if (options.length > 0)
    lines.push(
      folded('options', options.join(', '), <LongText label="Options" as="json" text={shownJson(parameters)} />),
    );
  if (tools.length > 0)
    lines.push(
      folded(
        'tools',
        tools.map(({ name }) => name).join(', '),
        tools.map((tool, at) => <Tool key={at} tool={tool} />),
      ),
    );
  if (system.length > 0) lines.push(...partLines('system', system));
  if (previousResponseId)
    lines.push({ label: 'follows', body: <p className="prompt-section mono truncate">{previousResponseId}</p> });
  return [...lines, ...messages.flatMap(({ role, parts }) => partLines(role, parts))];
}

const Transcript = memo(function Transcript({ prompt, jumps }: { prompt: Prompt; jumps: number }): ReactNode {
  const lines = linesOf(prompt);
  const found = useSelection((selection) => selection.found);
  const foundAt = found?.in === 'request' ? lines.findIndex(({ path }) => path === formatPath(found.path)) : -1;
  return (
    <VirtualList
      label="Request"
      className="card-list"
      count={lines.length}
      rowHeight={90}
      measure
      reveal={jumps ? lines.length - 1 : foundAt}
      revealKey={jumps || found}
    >
      {(at) => (
        <div className="prompt-line">
          <span className="eyebrow" data-role={lines[at]?.label}>
            {lines[at]?.label}
          </span>
          <FoundHere is={at === foundAt}>{lines[at]?.body}</FoundHere>
        </div>
      )}
    </VirtualList>
  );
});

export function RequestView({ exchange }: TabProps): ReactNode {
  const [side, setSide] = useState<'request' | 'forwarded'>('request');
  const [jumps, setJumps] = useState(0);
  const query = useQuery(() => service.getPrompt({ id: exchange.id, side }), [side, exchange.request.size]);
  const sides = (['request', 'forwarded'] as const).map((value) => ({ value, label: SIDE_TITLES[value] }));
  return (
    <Loaded query={query}>
      {(prompt) =>
        prompt ? (
          <>
            <div className="toolbar">
              {exchange.forwarded && <Segmented label="Side" value={side} options={sides} onChange={setSide} />}
              <span className="grow truncate faint">
                {plural(prompt.messages.length, 'message')} · {plural(prompt.tools.length, 'tool')}
              </span>
              <Button variant="ghost" icon={ArrowDown} onClick={() => setJumps(jumps + 1)}>
                Newest
              </Button>
            </div>
            <Transcript prompt={prompt} jumps={jumps} />
          </>
        ) : (
          <EmptyState
            icon={FileQuestion}
            title="This request is not a readable conversation"
            action={<Button onClick={() => showTab('raw')}>Show it raw</Button>}
          />
        )
      }
    </Loaded>
  );
}
