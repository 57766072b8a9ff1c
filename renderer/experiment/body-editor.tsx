import { type ReactNode, useDeferredValue, useLayoutEffect, useMemo } from 'react';
import { parseJson } from '../../src/model/json';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeView } from '../ui/code-view';
import { Kbd } from '../ui/kbd';

interface BodyEditorProps {
  original: string;
  /** Undefined while it is the original. */
  edited: string | undefined;
  onChange(edited: string | undefined): void;
  onSend(): void;
}

/** A body that is not JSON is marked, and may still be sent: that can be the experiment. */
export function BodyEditor({ original, edited, onChange, onSend }: BodyEditorProps): ReactNode {
  const text = edited ?? original;
  const settled = useDeferredValue(text);
  const isJson = useMemo(() => parseJson(settled) !== undefined, [settled]);
  // Wherever in the dialog the focus is, and before the editor takes the key for a new line.
  useLayoutEffect(() => {
    const sendByKey = (event: KeyboardEvent): void => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      onSend();
    };
    window.addEventListener('keydown', sendByKey, true);
    return () => window.removeEventListener('keydown', sendByKey, true);
  }, [onSend]);
  return (
    <div className="framed fill">
      <div className="toolbar">
        <h3>Request</h3>
        {!isJson && <Badge tone="warning">not JSON</Badge>}
        {edited !== undefined && (
          <Button variant="ghost" onClick={() => onChange(undefined)}>
            Undo all edits
          </Button>
        )}
        <span className="grow" />
        <span className="row faint small">
          <Kbd shortcut="mod+enter" /> sends
        </span>
      </div>
      <CodeView
        label="Request body"
        language="json"
        text={text}
        onChange={(next) => onChange(next === original ? undefined : next)}
      />
    </div>
  );
}
