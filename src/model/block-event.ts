import { type Content, type Usage, wordsOf } from './block';

/** What a client does about a failure: compact, wait and try again, or give up. */
export type FailureKind = 'overflow' | 'rate-limit' | 'quota' | 'overloaded' | 'unknown-model' | 'other';

/** An error, in no API's form. */
export interface Failure {
  kind: FailureKind;
  status: number;
  /** In the server's own words. */
  message: string;
  /** The server's own name for it. */
  code?: string;
  /** In seconds. */
  retryAfter?: number;
  /** For an overflow, where the server gave both. */
  tokens?: { sent: number; limit: number };
}

/** Why the model stopped. */
export type StopReason = 'stop' | 'calls' | 'length' | 'filtered';

export interface Start {
  id: string | null;
  model: string | null;
  /** As far as it is known yet. */
  usage: Usage;
}

export interface Ending {
  reason: StopReason;
  /** The stop string that the model reached, where the server says which. */
  stopString?: string;
  usage: Usage;
}

/**
 * A reply as it unfolds, in any API. `start` comes first, and `end` or `fail` last. One block is open at a time. It opens
 * without its words, which the deltas bring, and closes as the server last stated it. A failure closes nothing.
 */
export type BlockEvent =
  | ({ type: 'start' } & Start)
  | { type: 'open'; block: Content }
  | { type: 'delta'; text: string }
  | { type: 'close'; block: Content }
  | ({ type: 'end' } & Ending)
  | { type: 'fail'; failure: Failure };

/** A whole reply that did not fail. */
export type Answer = Start & Ending & { blocks: Content[] };

export function withWords<C extends Content>(block: C, words: string): C {
  if (block.kind === 'other') return block;
  return block.kind === 'tool_call' ? { ...block, arguments: words } : { ...block, text: words };
}

/** The events of a block that is already whole. */
export function eventsOfBlock(block: Content): BlockEvent[] {
  const text = wordsOf(block);
  const deltas: BlockEvent[] = text ? [{ type: 'delta', text }] : [];
  return [{ type: 'open', block: withWords(block, '') }, ...deltas, { type: 'close', block }];
}

/** The reply that these events add up to, unless it failed. */
export function answerIn(events: BlockEvent[]): Answer | null {
  const [start, end] = [events[0], events.at(-1)];
  if (start?.type !== 'start' || end?.type !== 'end') return null;
  return { ...start, ...end, blocks: events.flatMap((event) => (event.type === 'close' ? [event.block] : [])) };
}
