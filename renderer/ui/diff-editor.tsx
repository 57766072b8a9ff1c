import { EditorState, type Extension, RangeSetBuilder, Text } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { type DiffRow, diffRows } from './diff-rows';
import { editorSetup } from './editor-setup';
import { prettyJson } from './json-text';

const lineOf = (type: DiffRow['type']): Decoration => Decoration.line({ class: `diff-line diff-${type}` });
const LINES = { same: lineOf('same'), removed: lineOf('removed'), added: lineOf('added'), skipped: lineOf('skipped') };
const MARK = Decoration.mark({ tagName: 'mark' });

function decorate(rows: DiffRow[]): Extension {
  const decorations = new RangeSetBuilder<Decoration>();
  let start = 0;
  for (const { type, text, mark } of rows) {
    decorations.add(start, start, LINES[type]);
    if (mark && mark[0] < mark[1]) decorations.add(start + mark[0], start + mark[1], MARK);
    start += text.length + 1;
  }
  return EditorView.decorations.of(decorations.finish());
}

interface DiffEditorProps {
  label: string;
  before: string;
  after: string;
}

export function DiffEditor({ label, before, after }: DiffEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const indented = prettyJson(after);
    const rows = diffRows(prettyJson(before), indented, indented === after);
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: rows.length > 0 ? Text.of(rows.map(({ text }) => text)) : '',
      extensions: [
        editorSetup(label, 'text'),
        decorate(rows),
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
      ],
    });
    return () => view.destroy();
  }, [label, before, after]);
  return <div ref={host} className="fill" />;
}
