import { classHighlighter, highlightCode } from '@lezer/highlight';
import { parser } from '@lezer/json';
import type { ReactNode } from 'react';

export function ColouredJson({ json }: { json: string }): ReactNode {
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
  highlightCode(json, parser.parse(json), classHighlighter, put, () => spans.push('\n'));
  return spans;
}
