import { defaultKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { syntaxHighlighting } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import type { Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';

const control = {
  border: '1px solid var(--line-strong)',
  borderRadius: 'var(--radius)',
  background: 'var(--page)',
  fontSize: '12px',
};

const theme = EditorView.theme({
  '&': { flex: '1', minHeight: '0', fontSize: 'var(--size-code)' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6', overflow: 'auto' },
  '.cm-content': { padding: '6px 0', caretColor: 'var(--ink)' },
  '.cm-line': { padding: '0 10px' },
  '.cm-gutters': { border: 'none', background: 'none', color: 'var(--ink-faint)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px' },
  '.cm-foldGutter': { opacity: '0' },
  '.cm-gutters:hover .cm-foldGutter': { opacity: '1' },
  '.cm-foldPlaceholder': control,
  '.cm-lit': { background: 'var(--warning-wash)', boxShadow: 'inset 2px 0 var(--warning)' },
  '.cm-specialChar': { color: 'var(--error)' },
  '.cm-panels': { borderColor: 'var(--line)', background: 'var(--pane)', color: 'var(--ink)', zIndex: '1' },
  '.cm-textfield, .cm-button': control,
  '.cm-searchMatch': { background: 'color-mix(in srgb, var(--warning) 30%, transparent)' },
  '.cm-tooltip': { ...control, background: 'var(--raised)' },
});

export type Language = 'json' | 'text';

/** What the code view and the diff view share. */
export function editorSetup(label: string, language: Language): Extension {
  return [
    theme,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    highlightSpecialChars(),
    search({ top: true }),
    keymap.of([...searchKeymap, ...defaultKeymap]),
    language === 'json' ? [json(), syntaxHighlighting(classHighlighter)] : [],
  ];
}
