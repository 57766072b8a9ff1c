import { type Attempt, type CapturedResponse, wholeBody } from '../../model/capture';
import { headerValue } from '../../model/headers';
import { type Draft, mayBeRefusal } from '../../pipeline/self-repair/trial';
import { decompressed } from '../../wire/bodies';
import type { ExchangeCopy } from '../exchange-copy';
import { causeOf } from '../upstream/failures';
import type { ServerReply } from '../upstream/server-reply';

const REFUSAL = { bytes: Number.POSITIVE_INFINITY, ms: 5000 };
/** Some servers put an error under status 200, a moment after the head. */
const DOCUMENT_START = { bytes: 1, ms: 250 };
const COMPRESSED_DOCUMENT = { bytes: 1024 * 1024, ms: 250 };

/** Waits for the whole of what may be a refusal, and says whether it may be one. It never waits for a stream. */
export async function readIfRefusal(reply: ServerReply): Promise<boolean> {
  const { head } = reply;
  const isDocument = /^application\/json|^text\/(plain|html)/i.test(headerValue(head.headers, 'content-type') ?? '');
  const isCompressed = isDocument && headerValue(head.headers, 'content-encoding') !== undefined;
  if (isDocument && head.status < 300 && (isCompressed || reply.held.length === 0))
    await reply.peek(isCompressed ? COMPRESSED_DOCUMENT : DOCUMENT_START);
  const start = isCompressed ? decompressed(capturedOf(reply)).body : reply.held[0];
  if (!mayBeRefusal(head.status, start?.bytes ?? new Uint8Array())) return false;
  await reply.peek(REFUSAL);
  return true;
}

/** What has arrived of a reply that has not been delivered. */
export function capturedOf({ head, at, held }: ServerReply): CapturedResponse {
  const chunks = held.map((chunk) => ({ size: chunk.bytes.length, at: chunk.at }));
  return { ...head, at, body: { bytes: Buffer.concat(held.map(({ bytes }) => bytes)), chunks, gaps: [] } };
}

export function attemptOf({ request, changes }: Draft, sending: Pick<Attempt, 'at' | 'why'>): Attempt {
  const sent = { ...request, body: wholeBody(request.body, sending.at) };
  return { ...sending, request: sent, changes, response: null, failure: null };
}

export interface SentAttempt {
  attempt: Attempt;
  reply: ServerReply;
}

/** The attempts of one exchange after its first. Each is recorded, and hung up on, when the next begins. */
export class Attempts {
  private last: (Partial<SentAttempt> & { attempt: Attempt; stop: AbortController }) | null = null;

  constructor(
    private readonly copy: ExchangeCopy,
    private readonly leaving: AbortSignal,
    private readonly dispatch: (draft: Draft, signal: AbortSignal) => Promise<ServerReply>,
    /** A server refuses at once. One that is silent for this long has begun to work. */
    readonly silenceMs: number,
  ) {
    leaving.addEventListener('abort', () => this.last?.stop.abort());
  }

  async send(draft: Draft, why: string): Promise<CapturedResponse | null> {
    const reply = await this.begin(draft, why);
    if (reply) await readIfRefusal(reply);
    return reply && capturedOf(reply);
  }

  async probe(draft: Draft, why: string): Promise<CapturedResponse | null> {
    const answering = this.begin(draft, why).then(async (reply) => {
      await reply?.peek({ bytes: 1, ms: this.silenceMs });
      if (reply) await readIfRefusal(reply);
      return reply && capturedOf(reply);
    });
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<CapturedResponse>((resolve) => {
      const working = { status: 200, statusText: '', headers: [], at: 0, body: wholeBody(new Uint8Array()) };
      timer = setTimeout(resolve, this.silenceMs, working);
    });
    const response = await Promise.race([answering, silence]).finally(() => clearTimeout(timer));
    this.dismiss();
    return response;
  }

  /** The last attempt, for the client. It is not recorded as another attempt. */
  keep(): SentAttempt | null {
    const { last } = this;
    if (!last?.reply) return null;
    this.last = null;
    this.leaving.addEventListener('abort', () => last.stop.abort());
    return { attempt: last.attempt, reply: last.reply };
  }

  dismiss(): void {
    const { last } = this;
    this.last = null;
    if (!last) return;
    const { attempt, reply, stop } = last;
    const failure = attempt.failure ?? (reply?.whole ? null : 'Midstream had seen enough, and hung up.');
    this.copy.attempt({ ...attempt, response: reply ? capturedOf(reply) : null, failure });
    stop.abort();
  }

  private async begin(draft: Draft, why: string): Promise<ServerReply | null> {
    this.dismiss();
    if (this.leaving.aborted) return null;
    const current: NonNullable<Attempts['last']> = {
      attempt: attemptOf(draft, { at: this.copy.now(), why }),
      stop: new AbortController(),
    };
    this.last = current;
    try {
      current.reply = await this.dispatch(draft, current.stop.signal);
      return current.reply;
    } catch (error) {
      current.attempt.failure = `No reply came: ${causeOf(error)}.`;
      return null;
    }
  }
}
