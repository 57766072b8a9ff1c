import { Brain, CornerDownRight, KeyRound, Lock, type LucideIcon, Shapes, TextAlignStart, Wrench } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import type { BlockKind, Content, Other } from '../../src/model/block';
import { shownJson } from '../../src/model/long-integers';
import { Badge } from './badge';
import { Disclosure } from './disclosure';
import { formatBytes, plural } from './format';
import { LongText } from './long-text';

export const KINDS: Record<BlockKind, { title: string; icon: LucideIcon }> = {
  reasoning: { title: 'Reasoning', icon: Brain },
  text: { title: 'Text', icon: TextAlignStart },
  tool_call: { title: 'Tool call', icon: Wrench },
  tool_result: { title: 'Tool result', icon: CornerDownRight },
  other: { title: 'Other', icon: Shapes },
};

export function KindLabel({ kind }: { kind: BlockKind }): ReactNode {
  const { title, icon: Icon } = KINDS[kind];
  return (
    <span className="kind" data-kind={kind}>
      <Icon />
      {title}
    </span>
  );
}

/** Only bytes that came with the capture are shown: an address is never loaded. */
function inlineImage(media: Other['media']): string | null {
  const source = media?.data ? `data:${media.type ?? 'image/png'};base64,${media.data}` : media?.url;
  return source && /^data:image\/(png|jpeg|gif|webp);base64,/.test(source) ? source : null;
}

function nameOf(content: Content): string | undefined {
  if (content.kind === 'other') return content.type;
  return 'name' in content ? content.name : undefined;
}

function Marks({ content }: { content: Content }): ReactNode {
  const { kind } = content;
  const name = nameOf(content);
  return (
    <>
      {name && (
        <strong className="mono truncate">
          {kind === 'tool_call' && content.namespace ? `${content.namespace}.${name}` : name}
        </strong>
      )}
      {kind === 'tool_call' && !name && <Badge tone="error">no name</Badge>}
      {kind === 'tool_call' && content.style && <Badge>{content.style}</Badge>}
      {kind === 'reasoning' && content.form === 'summary' && <Badge>summary</Badge>}
      {kind === 'reasoning' && content.encrypted && <Badge icon={Lock}>encrypted</Badge>}
      {kind === 'text' && content.refusal && <Badge tone="warning">refusal</Badge>}
      {kind === 'tool_result' && content.isError && <Badge tone="error">error</Badge>}
      {content.signature && (
        <Badge icon={KeyRound} title={content.signature.slice(0, 200)}>
          signed
        </Badge>
      )}
    </>
  );
}

function Body({ content, clamp }: { content: Content; clamp?: boolean }): ReactNode {
  const label = KINDS[content.kind].title;
  if (content.kind === 'other') {
    const image = inlineImage(content.media);
    if (image) return <img src={image} alt={`Captured ${content.type}`} />;
    return (
      <LongText
        clamp={clamp}
        label={label}
        as="json"
        text={shownJson(content.wire ?? content.media ?? { type: content.type })}
      />
    );
  }
  const text = content.kind === 'tool_call' ? content.arguments : content.text;
  if (text.trim()) {
    return <LongText clamp={clamp} label={label} text={text} as={content.kind.startsWith('tool') ? 'json' : 'prose'} />;
  }
  if (content.kind === 'reasoning' && content.encrypted) {
    return <span className="faint">{formatBytes(content.encrypted.length)} that only the server can read</span>;
  }
  return <span className="faint">{text ? 'White space only' : 'Empty'}</span>;
}

interface ContentCardProps extends Omit<ComponentProps<'article'>, 'content' | 'children'> {
  content: Content;
  /** A block's position in its reply. */
  index?: number;
  /** Shown at the end of the heading. */
  aside?: ReactNode;
  lit?: boolean;
  /** Shows only the start of a long text, until the rest is asked for. */
  clamp?: boolean;
}

/** A block of a reply, or a part of a request's history. */
export function ContentCard({ content, index, aside, lit, clamp, ...rest }: ContentCardProps): ReactNode {
  const { title } = KINDS[content.kind];
  const sources = content.sources.join(' + ');
  const citations = content.kind === 'text' ? (content.citations ?? []) : [];
  return (
    <article
      className="card"
      aria-label={index === undefined ? title : `Block ${index}: ${title}`}
      data-kind={content.kind}
      data-lit={lit}
      {...rest}
    >
      <header className="card-head">
        {index !== undefined && <span className="card-index">{index}</span>}
        <KindLabel kind={content.kind} />
        <Marks content={content} />
        <span className="mono faint truncate grow" title={`Wire field: ${sources}`}>
          {sources !== nameOf(content) && sources}
        </span>
        {aside}
      </header>
      <div className="card-body stack">
        <Body content={content} clamp={clamp} />
        {'callId' in content && content.callId && <span className="mono faint truncate">id {content.callId}</span>}
        {citations.length > 0 && (
          <Disclosure summary={plural(citations.length, 'citation')}>
            <LongText label="Citations" as="json" text={shownJson(citations)} />
          </Disclosure>
        )}
      </div>
    </article>
  );
}
