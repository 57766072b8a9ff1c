import { decodeCapture } from '../../apis';
import { type Refusal, refusalOf } from '../../faults/refusals';
import { missesEndpoint } from '../../faults/refusals/wrong-path';
import {
  type CapturedLoss,
  type CapturedResponse,
  type Change,
  type RequestHead,
  SENT_ONCE,
  wholeBody,
} from '../../model/capture';
import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import { decompressed } from '../../wire/bodies';

/** A request as the server would get it. */
export interface Draft {
  request: RequestHead & { body: Uint8Array };
  changes: Change[];
  losses: CapturedLoss[];
}

/** What the search needs of the world. `Made` is the caller's own kind of draft. */
export interface Bench<Made extends Draft> {
  /** The client's request with these steps on top of what is in force. Null if it could not be sent so. */
  draft(steps: RuleChoice[]): Promise<Made | null>;
  /** Sends a draft for the client. A refusal comes whole, and a success only as far as it has arrived. */
  send(draft: Made, why: string): Promise<CapturedResponse | null>;
  /** Sends a request only to see whether it is taken, and hangs up as soon as that shows. */
  probe(draft: Draft, why: string): Promise<CapturedResponse | null>;
  /** Milliseconds since the first refusal. */
  elapsed(): number;
}

/** What a server made of one request. */
export interface Verdict {
  subject: Subject;
  /** Null if it was accepted. */
  refusal: Refusal | null;
  missesEndpoint: boolean;
}

const STARTS_WITH_ERROR =
  /^\s*(<(!doctype|html)|event: ?error|error:|(data: ?)?\[?\s*\{\s*"(error"\s*:\s*[{"]|(type|object)"\s*:\s*"error"|detail"|code"\s*:\s*[45]\d\d\b))/i;

/** Whether a reply is worth reading before the client gets it. `start` is what has arrived of its body. */
export const mayBeRefusal = (status: number, start: Uint8Array): boolean =>
  status >= 400 || STARTS_WITH_ERROR.test(Buffer.from(start.subarray(0, 200)).toString());

/** Reads an attempt as if a client had sent just that. */
export function judge({ request }: Draft, response: CapturedResponse): Verdict {
  const decoded = decodeCapture({
    ...SENT_ONCE,
    ...{ startedAt: 0, duration: response.at, transport: 'http/1.1', route: null, outcome: 'complete', failure: null },
    ...{ forwarded: null, delivered: null, messages: [], changes: [], notes: [] },
    request: { ...request, body: wholeBody(request.body) },
    response,
  });
  const subject = { ...decoded, previous: null };
  const isDoubtful = mayBeRefusal(response.status, decompressed(response).body.bytes);
  const misses = isDoubtful && missesEndpoint(subject);
  const wordless = { status: response.status, message: '', text: '', ownWords: '', violations: [] };
  const refusal = (isDoubtful && refusalOf(subject)) || (misses || response.status >= 300 ? wordless : null);
  return { subject, refusal, missesEndpoint: misses };
}

/** A refusal without what differs from one sending to the next, such as a request's id or a position in the body. */
export const gistOf = ({ status, ownWords }: Refusal): string =>
  `${status} ${ownWords
    .slice(0, 2000)
    .replace(/[\w-]{12,}/g, (word) => (/\d/.test(word) ? '' : word))
    .replace(/\d+/g, '')}`;
