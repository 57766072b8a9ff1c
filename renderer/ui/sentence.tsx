import type { ReactNode } from 'react';

/** One of the engine's messages, with what it puts between backticks set as code. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((piece, at) =>
    at % 2 ? (
      <code key={at} className="inline-code">
        {piece}
      </code>
    ) : (
      piece
    ),
  );
}
