import { isTranslated, replyOn, transportFor } from '../fixtures/sides';
import { attemptsOf, type Capture, type CapturedRequest, type CapturedResponse } from '../model/capture';
import type { FixtureSide } from '../service/fixtures';

/** An exchange of a fixture. */
export interface Recorded {
  capture: Capture;
  /** Its place in the fixture, counting from 1. */
  number: number;
  /** The fixture's path, where it has one. */
  file?: string;
  /** Which reply of a changed exchange to serve. */
  side?: FixtureSide;
}

/** One request that a fixture can answer, and the answer. */
export interface Take {
  recorded: Recorded;
  request: CapturedRequest;
  reply: CapturedResponse | null;
  socket: boolean;
  /** The server cut the connection after that reply. */
  cut: boolean;
}

export const nameOf = ({ number, file }: Pick<Recorded, 'number' | 'file'>): string =>
  `exchange ${number}${file ? ` of ${file}` : ''}`;

/**
 * A changed exchange answers both the request as the client sent it and as the rules left it. A translated one answers
 * each in its own API. The server's leg includes the attempts that it refused.
 */
export function takesOf(recorded: Recorded): Take[] {
  const { capture, side } = recorded;
  const { request, forwarded, outcome, response } = capture;
  const cut = outcome === 'upstream-failed' && response !== null;
  const take = (asked: CapturedRequest, on?: FixtureSide): Take => ({
    recorded,
    request: asked,
    reply: replyOn(capture, on),
    socket: transportFor(capture, asked) === 'websocket',
    cut,
  });
  if (side === 'server') {
    return attemptsOf(capture).map((attempt) => ({
      ...take(attempt.request),
      reply: attempt.response,
      cut: attempt.response === response ? cut : attempt.failure !== null,
    }));
  }
  if (side === 'client' || !forwarded) return [take(request, side)];
  return isTranslated(capture)
    ? [take(request, 'client'), take(forwarded, 'server')]
    : [take(request, side), take(forwarded, side)];
}
