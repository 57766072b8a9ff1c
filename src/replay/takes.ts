import { isTranslated, replyOn, transportFor } from '../fixtures/sides';
import { attemptsOf, type Capture, type CapturedRequest, type CapturedResponse } from '../model/capture';
import type { FixtureSide } from '../service/fixtures';
import { reachedItsEnd, upToGap } from './incomplete';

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
  /** The reply is not whole, so the connection is cut after it. */
  cut: boolean;
  /** The recorded client left first, so the cut waits for this one to do the same. */
  awaitsClient?: boolean;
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
  const failed = outcome === 'upstream-failed' && response !== null;
  const stopped = outcome !== 'complete' && outcome !== 'upstream-failed';
  function take(asked: CapturedRequest, reply: CapturedResponse | null, brokeOff?: boolean): Take {
    const socket = transportFor(capture, asked) === 'websocket';
    const take = { recorded, request: asked, reply, socket, cut: brokeOff ?? failed };
    if (reply && reply.body.gaps.length > 0) return { ...take, reply: upToGap(reply), cut: true };
    if (!stopped || brokeOff !== undefined) return take;
    const cut = !reply || !reachedItsEnd(capture, asked, reply);
    return { ...take, cut, awaitsClient: cut && outcome === 'client-aborted' };
  }
  const on = (asked: CapturedRequest, chosen?: FixtureSide): Take => take(asked, replyOn(capture, chosen));
  if (side === 'server') {
    return attemptsOf(capture).map((attempt) =>
      take(attempt.request, attempt.response, attempt.response === response ? undefined : attempt.failure !== null),
    );
  }
  if (side === 'client' || !forwarded) return [on(request, side)];
  return isTranslated(capture)
    ? [on(request, 'client'), on(forwarded, 'server')]
    : [on(request, side), on(forwarded, side)];
}
