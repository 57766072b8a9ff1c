import type { Block } from '../../model/block';
import { type Capture, clientSaw } from '../../model/capture';
import type { DecodedResponse, Subject } from '../../model/decoded';
import type { Place } from '../../model/finding';
import { headerValue } from '../../model/headers';
import { asObject, type JsonObject } from '../../model/json';

/** Lets related checks share one walk over an exchange. */
export function shared<Result>(read: (subject: Subject) => Result): (subject: Subject) => Result {
  const results = new WeakMap<Subject, Result>();
  return (subject) => {
    const result = results.get(subject) ?? read(subject);
    results.set(subject, result);
    return result;
  };
}

/** Whether the tool that recorded the reply kept something other than what was sent. */
export const isSecondHand = ({ notes }: Capture): boolean => notes.some(({ kind }) => kind === 'imported');

/** The reply, if it came with a success status and none of it was lost in recording. */
export function answerOf({ capture, response }: Subject): DecodedResponse | null {
  const head = clientSaw(capture);
  const isSuccess = head && (head.status === 200 || capture.transport === 'websocket');
  if (!isSuccess || head.body.gaps.length > 0) return null;
  return head.body.bytes.length === 0 && isSecondHand(capture) ? null : response;
}

/** The reply, if the server has ended it and reported no error. What it lacks will not come. */
export function endedAnswerOf(subject: Subject): DecodedResponse | null {
  const answer = answerOf(subject);
  const { outcome } = subject.capture;
  const isOver = outcome === 'complete' || outcome === 'upstream-failed' || answer?.reply.terminated;
  // A background response that is fetched early is whole as a body, but goes on.
  const goesOn = /^(queued|in_progress)$/.test(answer?.reply.choices[0].finishReason ?? '');
  return isOver && !goesOn && !answer?.reply.error ? answer : null;
}

export const isStream = (response: DecodedResponse): boolean => response.framing !== 'whole';
export const requestOf = (subject: Subject): JsonObject => asObject(subject.request.json);
export const userAgentOf = ({ capture }: Subject): string => headerValue(capture.request.headers, 'user-agent') ?? '';

export function blocksOf<Kind extends Block['kind']>(subject: Subject, kind: Kind): (Block & { kind: Kind })[] {
  const blocks = answerOf(subject)?.reply.choices.flatMap((choice) => choice.blocks) ?? [];
  return blocks.filter((block): block is Block & { kind: Kind } => block.kind === kind);
}

export const atFrame = (frame: number): Place => ({ leg: 'reply', frame });
export const atBlock = (block: Block): Place => atFrame(block.frames[0]?.[0] ?? 0);
export const atEnd = ({ frames }: DecodedResponse): Place | undefined =>
  frames.length > 0 ? atFrame(frames.length - 1) : undefined;

/** Captured text, short enough for a sentence. */
export const quoted = (text: string, most = 80): string => `"${text.length > most ? `${text.slice(0, most)}…` : text}"`;

/** Whether the client went on from an earlier reply of this server, and so copes with what is merely unusual. */
export const clientCopes = (subject: Subject): boolean => subject.previous !== null;

/** Whether any event has this text. It spares a check a walk over a reply that cannot have its fault. */
export const mentions = (subject: Subject, text: string): boolean =>
  subject.response?.frames.some(({ data }) => data?.includes(text)) ?? false;
