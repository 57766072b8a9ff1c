import { jsonLanguage } from '@codemirror/lang-json';
import { classHighlighter, highlightCode } from '@lezer/highlight';
import { memo, type ReactNode } from 'react';
import { CodeView } from './code-view';
import { prettyJson } from './json-text';

/** Past this many characters, laying a text out whole costs more than a frame. */
const LONGEST_INLINE = 12_000;
const LONGEST_INDENTED = 2_000_000;

function highlight(json: string): ReactNode[] {
  const spans: ReactNode[] = [];
  const put = (text: string, classes: string): unknown =>
    spans.push(
      classes ? (
        <span key={spans.length} className={classes}>
          {text}
        </span>
      ) : (
        text
      ),
    );
  highlightCode(json, jsonLanguage.parser.parse(json), classHighlighter, put, () => spans.push('\n'));
  return spans;
}

interface LongTextProps {
  label: string;
  text: string;
  /** `json` is indented and coloured as far as it is JSON. */
  as?: 'prose' | 'code' | 'json';
}

/** Captured text of any length. A long one scrolls in a box of its own. */
export const LongText = memo(function LongText({ label, text, as = 'prose' }: LongTextProps): ReactNode {
  const isJson = as === 'json' && /^\s*[[{]/.test(text);
  const shown = isJson && text.length <= LONGEST_INDENTED ? prettyJson(text) : text;
  if (shown.length <= LONGEST_INLINE) {
    return <div className={as === 'prose' ? 'prose' : 'code'}>{isJson ? highlight(shown) : shown}</div>;
  }
  return (
    <div className="long-text fill">
      <CodeView label={label} text={shown} language={isJson ? 'json' : 'text'} />
    </div>
  );
});
