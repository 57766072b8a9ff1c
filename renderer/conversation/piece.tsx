import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Content } from '../../src/model/block';
import { Badge } from '../ui/badge';
import { ContentCard, KINDS } from '../ui/content-card';
import { Passage } from './passage';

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
  if (kind === 'text') return <Passage label="Text" text={content.text} lines={lines ?? 40} />;
  return (
    <div className="piece" data-kind={kind}>
      <Heading content={content} />
      {kind === 'tool_call' && <Passage label="Arguments" text={content.arguments} as="json" lines={lines ?? 10} />}
      {kind === 'tool_result' && <Passage label="Tool result" text={content.text} as="json" lines={lines ?? 8} />}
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
