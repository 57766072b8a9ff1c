import { KeyRound } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Content } from '../../src/model/block';
import { asObject, parseJson } from '../../src/model/json';
import { Badge } from '../ui/badge';
import { ContentCard, KINDS } from '../ui/content-card';
import { Disclosure } from '../ui/disclosure';
import { Passage } from './passage';

const LONGEST_UNFOLDED = 200;
const MOST_VALUES = 12;

/** Agents wrap what they add to a user's message in a tag. It is folded, so that the user's own words stand out. */
function wrappingTag(text: string): string | undefined {
  const tag = /^\s*<([\w -]{1,40})>/.exec(text)?.[1];
  return text.length > LONGEST_UNFOLDED && text.trimEnd().endsWith(`</${tag}>`) ? tag : undefined;
}

/** A small JSON object as names and values, so that a command or a patch reads without its escapes. */
function Values({ label, text, lines }: { label: string; text: string; lines: number }): ReactNode {
  // Parsing would round an integer this long.
  const json = /^\s*\{/.test(text) && !/\d{16}/.test(text) ? parseJson(text) : undefined;
  const entries = Object.entries(asObject(json));
  if (entries.length === 0 || entries.length > MOST_VALUES)
    return <Passage label={label} text={text} as="json" lines={lines} />;
  return (
    <dl className="values">
      {entries.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="code faint">{name}</dt>
          <dd>
            {typeof value === 'string' ? (
              <Passage label={name} text={value} as="code" lines={lines} />
            ) : (
              <Passage label={name} text={JSON.stringify(value)} as="json" lines={lines} />
            )}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Heading({ content }: { content: Content }): ReactNode {
  const { icon: Icon, title } = KINDS[content.kind];
  const namespace = content.kind === 'tool_call' && content.namespace ? `${content.namespace}.` : '';
  return (
    <div className="row piece-head">
      <Icon />
      {content.kind === 'tool_call' ? (
        <strong className="mono truncate">{namespace + content.name || '(no name)'}</strong>
      ) : (
        title
      )}
      {content.kind === 'tool_result' && content.isError && <Badge tone="error">error</Badge>}
      {content.signature && <KeyRound aria-label="signed" className="faint" />}
    </div>
  );
}

interface PieceProps {
  content: Content;
  /** The result of a call, shown with it. */
  result?: Content | null;
  /** Shown in the place of a result that is missing. */
  missing?: string;
  lines?: number;
}

/** A block or a part, set for reading. */
export function Piece({ content, result, missing, lines }: PieceProps): ReactNode {
  const { kind } = content;
  if (kind === 'other') return <ContentCard content={content} />;
  if (kind === 'text') {
    const passage = <Passage label="Text" text={content.text} lines={lines ?? 40} />;
    const tag = 'path' in content && wrappingTag(content.text);
    return tag ? <Disclosure summary={<span className="mono soft">{`<${tag}>`}</span>}>{passage}</Disclosure> : passage;
  }
  return (
    <div className="piece" data-kind={kind}>
      <Heading content={content} />
      {kind === 'tool_call' && <Values label="Arguments" text={content.arguments} lines={lines ?? 8} />}
      {kind === 'tool_result' && <Values label="Tool result" text={content.text} lines={lines ?? 8} />}
      {kind === 'reasoning' &&
        (content.encrypted && !content.text ? (
          <span className="faint">Encrypted</span>
        ) : (
          <Passage label="Reasoning" text={content.text} lines={lines ?? 6} />
        ))}
      {result ? <Piece content={result} /> : missing && <p className="piece-missing faint">{missing}</p>}
    </div>
  );
}
