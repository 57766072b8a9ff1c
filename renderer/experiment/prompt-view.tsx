import './prompt-view.css';
import { FileCode, ScanText } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { escapeControls } from '../../src/model/escape-controls';
import { formatPath } from '../../src/model/json';
import { upstreamOf } from '../../src/model/settings';
import { decodeTextFile } from '../../src/model/text-file';
import { type Passage, passagesOf, type RenderedPrompt } from '../../src/service/rendering';
import type { TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { FileButton } from '../ui/files';
import { useTask } from '../ui/form';
import { Sentence } from '../ui/sentence';
import { EmptyState, ErrorState, LoadingState } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { VirtualList } from '../ui/virtual-list';

/** A row for each part of the request, with the template's own text that leads up to it. */
function rowsOf(rendered: RenderedPrompt): Passage[][] {
  const rows: Passage[][] = [[]];
  for (const passage of passagesOf(rendered)) {
    if (rows.at(-1)?.at(-1)?.span) rows.push([]);
    rows.at(-1)?.push(passage);
  }
  return rows;
}

function Row({ passages }: { passages: Passage[] }): ReactNode {
  const span = passages.at(-1)?.span;
  return (
    <div className="rendered-row">
      <div className="small">
        <div className="soft truncate">{span?.label ?? 'template'}</div>
        {span && <div className="mono faint truncate">{formatPath(span.path)}</div>}
      </div>
      <pre>
        {passages.map((passage, at) => (
          <span key={at} className={passage.span ? 'rendered-part' : 'soft'}>
            {passage.pieces.map(({ text, special }, piece) =>
              special ? <mark key={piece}>{escapeControls(text)}</mark> : escapeControls(text),
            )}
          </span>
        ))}
      </pre>
    </div>
  );
}

function Rendered({ rendered }: { rendered: RenderedPrompt }): ReactNode {
  const rows = useMemo(() => rowsOf(rendered), [rendered]);
  return (
    <>
      {rendered.findings.map(({ id, severity, message, affects }) => (
        <Callout key={id} tone={severity} banner>
          <Sentence text={`${message} ${affects}`} />
        </Callout>
      ))}
      {rendered.notes.map((note) => (
        <Callout key={note} tone="info" banner>
          {note}
        </Callout>
      ))}
      <VirtualList label="Rendered prompt" count={rows.length} rowHeight={60} measure>
        {(at) => <Row passages={rows[at] ?? []} />}
      </VirtualList>
    </>
  );
}

export function PromptView({ exchange: { id } }: TabProps): ReactNode {
  const { data: server, error } = useQuery(() => service.getServerOf({ id }), [id]);
  const [rendered, setRendered] = useState<RenderedPrompt | null>(null);
  /** A new object for each wish to render, with the template file if it is not the server that is to be asked. */
  const [wish, setWish] = useState<{ file?: File } | null>(null);
  const task = useTask(async (signal) => {
    setRendered(null);
    const file = wish?.file;
    const template = file && decodeTextFile(new Uint8Array(await file.arrayBuffer()), file.name);
    setRendered(await service.renderPrompt({ id, template }, signal));
  });
  useEffect(() => {
    if (wish || server?.local) void task.start();
  }, [wish, server?.local]);

  if (error) return <ErrorState message={error} />;
  if (!server) return <LoadingState />;
  const host = upstreamOf(server.url);
  return (
    <>
      <div className="toolbar">
        <span className="grow truncate faint">{rendered && `Rendered by ${rendered.source}`}</span>
        <Button variant="ghost" icon={ScanText} disabled={task.busy} onClick={() => setWish({})}>
          Ask the server
        </Button>
        <FileButton
          variant="ghost"
          icon={FileCode}
          disabled={task.busy}
          onFiles={([file]) => file && setWish({ file })}
        >
          Use a template file
        </FileButton>
      </div>
      {task.busy && <LoadingState text="Rendering…" />}
      {task.error && <ErrorState message={task.error} />}
      {rendered && <Rendered rendered={rendered} />}
      {!task.busy && !task.error && !rendered && (
        <EmptyState icon={ScanText} title="See the text that the model was given">
          Asking sends this request to {host} again, to be rendered and not answered. A template file needs no server.
        </EmptyState>
      )}
    </>
  );
}
