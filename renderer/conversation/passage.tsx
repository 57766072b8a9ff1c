import { type ReactNode, useState } from 'react';
import { formatCount } from '../ui/format';
import { prettyJson } from '../ui/json-text';
import { LongText } from '../ui/long-text';
import { Markdown, useMarkdown } from './markdown';

const CHARACTERS_PER_LINE = 110;
/** Markdown is parsed on the page's thread, so longer text stays plain. */
const LONGEST_MARKDOWN = 30_000;
const LONGEST_INDENTED = 200_000;

interface PassageProps {
  label: string;
  text: string;
  as?: 'prose' | 'code' | 'json';
  /** About how many lines show before it is opened. */
  lines?: number;
}

/** Captured text, cut short until the reader asks for the rest. */
export function Passage({ label, text, as = 'prose', lines = 12 }: PassageProps): ReactNode {
  const [open, setOpen] = useState(false);
  const markdown = useMarkdown(({ on }) => on);
  const whole = (as === 'json' && text.length <= LONGEST_INDENTED ? prettyJson(text) : text)
    .replace(/^\n+/, '')
    .trimEnd();
  if (!whole) return <span className="faint">Empty</span>;
  const start = whole
    .slice(0, lines * CHARACTERS_PER_LINE)
    .split('\n', lines)
    .join('\n');
  const long = whole.length - start.length > CHARACTERS_PER_LINE;
  const shown = long && !open ? start : whole;
  return (
    <div className="passage" data-cut={long && !open}>
      {markdown && as === 'prose' && shown.length <= LONGEST_MARKDOWN ? (
        <Markdown text={shown} />
      ) : (
        <LongText label={label} text={shown} as={as} />
      )}
      {long && (
        <button type="button" className="link small" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Show less' : `Show all ${formatCount(whole.length)} characters`}
        </button>
      )}
    </div>
  );
}
