import { Change, diff, unifiedMergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { diffLines } from 'diff';
import { type ReactNode, useEffect, useRef } from 'react';
import { parseJson } from '../../src/model/json';
import { editorSetup } from './editor-setup';
import { prettyJson } from './json-text';

const TIME_LIMIT = 300;

/** Lines first and characters within them: on a large body, a diff of characters alone gives up and marks it all. */
function twoStepDiff(before: string, after: string): readonly Change[] {
  const parts = diffLines(before, after, { timeout: TIME_LIMIT });
  if (!parts) return diff(before, after, { scanLimit: 500, timeout: TIME_LIMIT });
  const changes: Change[] = [];
  let [fromA, fromB, toA, toB] = [0, 0, 0, 0];
  for (const { value, added, removed } of [...parts, { value: '', added: false, removed: false }]) {
    if (!added && !removed) {
      for (const inner of diff(before.slice(fromA, toA), after.slice(fromB, toB), { scanLimit: 200 })) {
        changes.push(new Change(fromA + inner.fromA, fromA + inner.toA, fromB + inner.fromB, fromB + inner.toB));
      }
      [fromA, fromB] = [toA + value.length, toB + value.length];
    }
    if (!added) toA += value.length;
    if (!removed) toB += value.length;
  }
  return changes;
}

const sign = (content: string, color: string): Record<string, string> => ({
  content,
  color,
  position: 'absolute',
  left: '6px',
});
const wash = (color: string): string => `color-mix(in srgb, var(--${color}) 16%, transparent)`;

const theme = EditorView.theme({
  '& .cm-content .cm-line, .cm-deletedLine': { position: 'relative', paddingLeft: '20px' },
  '&.cm-merge-b .cm-changedLine': { background: 'var(--ok-wash)' },
  '&.cm-merge-b .cm-changedText': { background: wash('ok') },
  '.cm-changedLine::before': sign('"+"', 'var(--ok)'),
  '.cm-deletedChunk': { padding: '0', background: 'var(--error-wash)' },
  '&.cm-merge-b .cm-deletedChunk .cm-deletedText': { background: wash('error') },
  '.cm-deletedLine::before': sign('"−"', 'var(--error)'),
  '& .cm-content .cm-collapsedLines': {
    padding: '2px 20px',
    background: 'var(--pane)',
    color: 'var(--ink-faint)',
    fontFamily: 'var(--sans)',
  },
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { display: 'none' },
});

/** Fills its column. JSON is indented first, and unchanged stretches are folded. */
export function DiffView({ label, before, after }: { label: string; before: string; after: string }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: prettyJson(after),
      extensions: [
        editorSetup(label, parseJson(after) === undefined ? 'text' : 'json'),
        theme,
        lineNumbers(),
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        unifiedMergeView({
          original: prettyJson(before),
          mergeControls: false,
          gutter: false,
          collapseUnchanged: { margin: 3, minSize: 6 },
          diffConfig: { override: twoStepDiff },
        }),
      ],
    });
    return () => view.destroy();
  }, [label, before, after]);
  return <div ref={host} className="fill" />;
}
