import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { ExportResult } from '../../src/service/fixtures';
import { Badge, Callout } from '../ui/badge';
import { CodeView } from '../ui/code-view';
import { Select } from '../ui/fields';
import { formatBytes, formatCount, plural } from '../ui/format';
import { bytesOf } from './export-files';

/** An editor over more characters than this would stall the window. */
const LONGEST_SHOWN = 20_000_000;

function Redacted({ redacted }: Pick<ExportResult, 'redacted'>): ReactNode {
  const counts = new Map<string, number>();
  for (const { kind, count } of redacted) counts.set(kind, (counts.get(kind) ?? 0) + count);
  return (
    <div className="row wrap soft">
      <ShieldCheck />
      {counts.size > 0 ? 'Redacted:' : 'Nothing more was found to redact.'}
      {[...counts].map(([kind, count]) => (
        <Badge key={kind} tone="accent">
          {kind} ×{formatCount(count)}
        </Badge>
      ))}
    </div>
  );
}

/** The very text that is saved. */
export function ExportPreview({ result }: { result: ExportResult }): ReactNode {
  const { files, exchanges, redacted, warnings } = result;
  const [name, setName] = useState('');
  const file = files.find((each) => each.name === name) ?? files[0];
  const size = useMemo(() => files.reduce((sum, each) => sum + bytesOf(each).length, 0), [files]);
  if (!file) return null;
  const cut = file.content.length > LONGEST_SHOWN;
  const notes = [...warnings, ...(cut ? ['The file is too long to show whole. This is its start.'] : [])];
  return (
    <>
      {notes.map((note) => (
        <Callout key={note} tone="warning">
          {note}
        </Callout>
      ))}
      <div className="framed fill">
        <div className="toolbar">
          {files.length > 1 ? (
            <Select
              label="File"
              value={file.name}
              options={files.map((each) => ({ value: each.name, label: each.name }))}
              onChange={setName}
            />
          ) : (
            <code className="truncate">{file.name}</code>
          )}
          {file.binary && <Badge>shown as base64</Badge>}
          <span className="grow" />
          <span className="faint number">
            {plural(exchanges, 'exchange')} · {formatBytes(size)}
          </span>
        </div>
        <CodeView
          label="What will be saved"
          text={file.content.slice(0, LONGEST_SHOWN)}
          language={/^[[{]/.test(file.content) ? 'json' : 'text'}
        />
      </div>
      <Redacted redacted={redacted} />
    </>
  );
}
