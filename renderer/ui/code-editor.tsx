import { history, historyKeymap } from '@codemirror/commands';
import { jsonParseLinter } from '@codemirror/lang-json';
import { foldGutter } from '@codemirror/language';
import { linter } from '@codemirror/lint';
import { EditorState, type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { editorSetup, type Language } from './editor-setup';
import type { LineRange } from './json-text';
import { Tail } from './tail';

const setLit = StateEffect.define<DecorationSet>();
const litLine = Decoration.line({ class: 'cm-lit' });
const litLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lit, change) => change.effects.find((effect) => effect.is(setLit))?.value ?? lit.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

function light(view: EditorView, first: number, last: number): void {
  const { doc } = view.state;
  const lines = [];
  for (let line = first; line <= Math.min(last, doc.lines); line++) lines.push(litLine.range(doc.line(line).from));
  const scroll = lines[0] ? [EditorView.scrollIntoView(lines[0].from, { y: 'start', yMargin: 60 })] : [];
  view.dispatch({ effects: [setLit.of(Decoration.set(lines)), ...scroll] });
}

function editing(language: Language, onChange: (text: string) => void): Extension {
  return [
    history(),
    keymap.of(historyKeymap),
    language === 'json' ? linter(jsonParseLinter()) : [],
    EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
  ];
}

interface CodeEditorProps {
  label: string;
  text: string;
  language?: Language;
  /** Lines to mark and scroll to. */
  lit?: LineRange | null;
  /** An offset to scroll to. */
  reveal?: number | null;
  /** Makes it an editor. */
  onChange?(text: string): void;
}

export function CodeEditor({
  label,
  text,
  language = 'text',
  lit,
  reveal = null,
  onChange,
}: CodeEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView | null>(null);
  const shown = useRef('');
  const [tail] = useState(() => new Tail());
  const listener = useRef(onChange);
  listener.current = onChange;
  const editable = onChange !== undefined;
  const [first, last] = lit ?? [1, 0];

  useEffect(() => {
    const edited = (next: string): void => {
      const isEcho = next === shown.current;
      shown.current = next;
      if (!isEcho) listener.current?.(next);
    };
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: shown.current,
      extensions: [
        editorSetup(label, language),
        lineNumbers(),
        litLines,
        language === 'json' ? foldGutter() : [],
        editable ? editing(language, edited) : [EditorState.readOnly.of(true), EditorView.editable.of(false)],
      ],
    });
    created.scrollDOM.addEventListener('scroll', () => tail.scrolled(created.scrollDOM));
    // Its dialog opened before this code had come, and found nothing to focus.
    if (editable && document.activeElement?.matches('[role=dialog]')) created.focus();
    setView(created);
    return () => created.destroy();
  }, [label, language, editable, tail]);

  useEffect(() => {
    if (!view || text === shown.current) return;
    // A live block only grows, and appending keeps the scroll position and the selection.
    const kept = text.startsWith(shown.current) ? shown.current.length : 0;
    const to = view.state.doc.length;
    shown.current = text;
    view.dispatch({ changes: { from: kept ? to : 0, to, insert: text.slice(kept) } });
    if (kept && tail.held) view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.length) });
  }, [view, text, tail]);

  useEffect(() => {
    if (view) light(view, first, last);
  }, [view, first, last]);

  useEffect(() => {
    if (!view || reveal === null) return;
    view.dispatch({ effects: EditorView.scrollIntoView(Math.min(reveal, view.state.doc.length), { y: 'center' }) });
  }, [view, reveal]);

  return <div ref={host} className="fill" />;
}
