import { memo, type ReactNode } from 'react';
import { formatPath } from '../../src/model/json';
import type { Message, Part } from '../../src/model/prompt';
import type { Turn, TurnOutline } from '../../src/service/conversations';
import { Callout } from '../ui/badge';
import { Disclosure } from '../ui/disclosure';
import { formatCount, plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { Piece } from './piece';
import { RoundTripView } from './round-trip';
import { TurnHeading } from './turn-heading';
import { useTurn } from './use-turn';

/** A capture that begins mid-run brings its whole history in one turn. */
const MOST_MESSAGES = 8;

function Speech({ speaker, children }: { speaker: string; children: ReactNode }): ReactNode {
  return (
    <div className="speech" data-speaker={speaker}>
      <span className="eyebrow">{speaker}</span>
      <div className="speech-body">{children}</div>
    </div>
  );
}

const pieces = (parts: Part[], lines: number): ReactNode =>
  parts.map((part, at) => <Piece key={at} content={part} lines={lines} />);

const speeches = (messages: Message[]): ReactNode =>
  messages.map(({ role, parts, path }) => (
    <Speech key={formatPath(path)} speaker={role}>
      {pieces(parts, role === 'user' ? 7 : 4)}
    </Speech>
  ));

function Setup({ turn: { system, newTools }, first }: { turn: Turn; first: boolean }): ReactNode {
  if (system.length + newTools.length === 0) return null;
  const characters = system.reduce((sum, part) => sum + ('text' in part ? part.text.length : 0), 0);
  return (
    <Speech speaker="setup">
      {system.length > 0 && (
        <Disclosure
          summary={`${first ? 'System prompt' : 'Changed system prompt'}, ${formatCount(characters)} characters`}
        >
          <div className="speech-body">{pieces(system, 20)}</div>
        </Disclosure>
      )}
      {newTools.length > 0 && (
        <Disclosure summary={plural(newTools.length, first ? 'tool' : 'new tool')}>
          <p className="mono soft">{newTools.join(', ')}</p>
        </Disclosure>
      )}
    </Speech>
  );
}

function TurnBody({ outline, turn, warned }: { outline: TurnOutline; turn: Turn; warned: boolean }): ReactNode {
  const earlier = turn.added.slice(0, -MOST_MESSAGES);
  const missing = outline.next === null ? undefined : `No result in #${outline.next}`;
  const findings = outline.findings.filter(({ severity, id }) => severity !== 'info' || id === 'cache-prefix-broken');
  return (
    <>
      <Setup turn={turn} first={outline.relation !== 'next' && outline.relation !== 'branch'} />
      {earlier.length > 0 && (
        <Disclosure summary={plural(earlier.length, 'earlier message')}>
          <div className="stack">{speeches(earlier)}</div>
        </Disclosure>
      )}
      {speeches(turn.added.slice(-MOST_MESSAGES))}
      <Speech speaker="model">
        {turn.reply.map(({ block, result }) => (
          <Piece
            key={block.index}
            content={block}
            result={result}
            missing={block.kind === 'tool_call' && block.style !== 'server' ? missing : undefined}
          />
        ))}
        {outline.outcome === 'open' && <span className="faint">Still answering…</span>}
        {outline.outcome !== 'open' && turn.reply.length === 0 && !outline.error && (
          <span className="faint">No blocks</span>
        )}
        {outline.error && !findings.some(({ severity }) => severity === 'error') && (
          <Callout tone="error">{outline.error.message}</Callout>
        )}
        {findings.map(({ id, severity, message }) => (
          <Callout key={id + message} tone={severity}>
            <Sentence text={message} />
          </Callout>
        ))}
        {turn.sentBack && <RoundTripView key={String(warned)} roundTrip={turn.sentBack} warned={warned} />}
      </Speech>
    </>
  );
}

interface TurnViewProps {
  outline: TurnOutline;
  number: number;
  current: boolean;
  /** The next request has a warning about how it sent this reply back. */
  warned: boolean;
  /** The height that it had when it was last shown, held while it loads. */
  height: number;
}

export const TurnView = memo(function TurnView({ outline, number, current, warned, height }: TurnViewProps): ReactNode {
  const { turn, error } = useTurn(outline);
  const loading = !turn && !error;
  return (
    <article
      className="turn"
      aria-label={`Turn ${number}`}
      aria-current={current}
      aria-busy={loading}
      style={loading ? { height } : undefined}
    >
      <TurnHeading outline={outline} number={number} />
      {turn && <TurnBody outline={outline} turn={turn} warned={warned} />}
      {error && <Callout tone="error">{error}</Callout>}
      {loading && <p className="faint truncate turn-preview">{outline.answered || outline.asked}</p>}
    </article>
  );
});
