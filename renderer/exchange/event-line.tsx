import { type ReactNode, useMemo, useState } from 'react';
import type { Block } from '../../src/model/block';
import type { Finding } from '../../src/model/finding';
import { type JsonPath, parseJson } from '../../src/model/json';
import type { EventRow } from '../../src/service/captures';
import { service } from '../state/service';
import { Badge, TONE_ICONS } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeView } from '../ui/code-view';
import { CopyButton } from '../ui/copy';
import { formatBytes, formatDuration } from '../ui/format';
import { linesOfPath, prettyJson } from '../ui/json-text';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { nameOf, payloadOf, previewOf, type ReplySide } from './event-text';

interface EventLineProps {
  event: EventRow;
  previous: EventRow | undefined;
  block: Block | undefined;
  finding: Finding | undefined;
  /** It belongs to the selected block. */
  lit: boolean;
  selected: boolean;
  timed: boolean;
  onSelect(): void;
}

export function EventLine({
  event,
  previous,
  block,
  finding,
  lit,
  selected,
  timed,
  onSelect,
}: EventLineProps): ReactNode {
  const { index, at, text, from, problem } = event;
  const preview = useMemo(() => previewOf(text), [text]);
  const name = useMemo(() => nameOf(event), [event]);
  const wait = at - (previous?.at ?? at);
  const tone = problem ? 'error' : finding?.severity;
  const Flag = tone && TONE_ICONS[tone];
  return (
    <button
      type="button"
      className="event-line mono"
      tabIndex={-1}
      data-kind={block?.kind}
      data-lit={lit}
      aria-current={selected}
      onClick={onSelect}
    >
      <span className="faint">{index + 1}</span>
      <span className="soft">{timed && formatDuration(at)}</span>
      <span className="faint event-wait">{wait >= 0.05 && `+${formatDuration(wait)}`}</span>
      <span>
        {block && (
          <span className="card-index" title={`Block ${block.index}`}>
            {block.index}
          </span>
        )}
      </span>
      <span className="row">
        {Flag && <Flag className="toned" data-tone={tone} role="img" aria-label={problem ?? finding?.message} />}
        {from && <Badge tone={from === 'client' ? 'info' : 'neutral'}>{from}</Badge>}
        {name && <span className="event-name truncate faint">{name}</span>}
        <span className="grow truncate">{preview}</span>
      </span>
    </button>
  );
}

function EventText({ event, path }: { event: EventRow; path: JsonPath | undefined }): ReactNode {
  const [indented, setIndented] = useState(true);
  const payload = payloadOf(event.text);
  const asJson = indented && parseJson(payload) !== undefined;
  const text = useMemo(() => (asJson ? prettyJson(payload) : event.text), [asJson, payload, event.text]);
  return (
    <>
      <div className="toolbar">
        <strong className="number">Event {event.index + 1}</strong>
        <span className="grow truncate faint">
          {[event.name, formatBytes(event.size), event.problem].filter(Boolean).join(' · ')}
        </span>
        <Button variant="ghost" aria-pressed={indented} onClick={() => setIndented(!indented)}>
          Indent
        </Button>
        <CopyButton text={event.text} label="Copy the event" />
      </div>
      <CodeView
        label="Event text"
        text={text}
        language={asJson ? 'json' : 'text'}
        lit={asJson && path ? linesOfPath(text, path) : null}
      />
    </>
  );
}

interface EventDetailProps {
  id: number;
  side: ReplySide;
  frame: number;
  path: JsonPath | undefined;
}

export function EventDetail({ id, side, frame, path }: EventDetailProps): ReactNode {
  const query = useQuery(() => service.listEvents({ id, side, offset: frame, limit: 1 }), [side, frame]);
  return (
    <section className="event-detail fill" aria-label="Selected event">
      <Loaded query={query}>
        {({ events: [event] }) =>
          event ? <EventText event={event} path={path} /> : <EmptyState title="The reply ended before this event" />
        }
      </Loaded>
    </section>
  );
}
