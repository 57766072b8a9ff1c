import type { ReadReply } from '../apis';
import {
  type Api,
  type Attempt,
  type Capture,
  clientSaw,
  type RequestHead,
  type ResponseHead,
  type Sending,
  type Side,
  type SocketMessage,
} from '../model/capture';
import type { ExchangeEnd, ExchangeStart } from '../model/copy-feed';
import { headerValue } from '../model/headers';
import { LIMITS } from '../model/limits';
import type { Masker } from '../redaction/mask';
import { ExchangeMasking } from './exchange-masking';
import { GrowingBody, type Mark, START } from './growing-body';
import { LiveReading, type LiveReply } from './live-reading';

/** How much of a recording has been written to the store. */
export type Progress = Record<Side, Mark> & { messages: number; attempts: number; events: number };

export const NOTHING: Progress = {
  request: START,
  forwarded: START,
  response: START,
  delivered: START,
  messages: 0,
  attempts: 0,
  events: 0,
};

/** What to write of an open exchange. */
export interface Unsaved {
  capture: Capture;
  /** It is the whole exchange so far, and not what came after the last save. */
  replaces: boolean;
}

/** An exchange with a credential in a growing body is masked and written whole, each time it has grown by this much. */
const REWRITE_GROWTH = 1.25;

const SIDES: Side[] = ['request', 'forwarded', 'response', 'delivered'];

/** An exchange in flight, held in memory. Its captures come out with every known credential masked. */
export class OpenExchange {
  readonly #start: ExchangeStart;
  readonly #requestSize: number;
  readonly #bodies: Record<Side, GrowingBody> = {
    request: new GrowingBody(),
    forwarded: new GrowingBody(),
    response: new GrowingBody(),
    delivered: new GrowingBody(),
  };
  readonly #messages: SocketMessage[] = [];
  readonly #heads: { forwarded?: RequestHead; response?: ResponseHead; delivered?: ResponseHead } = {};
  readonly #otherAttempts: Attempt[] = [];
  #retry: Sending | null = null;
  #end: ExchangeEnd | null = null;
  #reading: LiveReading | null = null;
  #events = 1;

  #masking: ExchangeMasking;
  #watched = NOTHING;
  #final: Capture | null = null;

  constructor(
    start: ExchangeStart,
    private readonly masker: Masker,
  ) {
    this.#masking = new ExchangeMasking(masker);
    this.#start = start;
    this.#requestSize = Number(headerValue(start.request.headers, 'content-length'));
  }

  /** Rises whenever anything arrives. */
  get events(): number {
    return this.#events;
  }

  get ended(): boolean {
    return this.#end !== null;
  }

  /** What the client is getting. */
  get replyHead(): ResponseHead | undefined {
    return this.#heads.delivered ?? this.#heads.response;
  }

  get hasWholeRequest(): boolean {
    const { bytes } = this.#bodies.request.mark;
    if (this.#start.transport === 'websocket') return bytes > 0;
    return bytes >= this.#requestSize || this.replyHead !== undefined;
  }

  get progress(): Progress {
    const { request, forwarded, response, delivered } = this.#bodies;
    return {
      request: request.mark,
      forwarded: forwarded.mark,
      response: response.mark,
      delivered: delivered.mark,
      messages: this.#messages.length,
      attempts: this.#otherAttempts.length,
      events: this.#events,
    };
  }

  /** Replaces what was forwarded before. */
  addForwarded(head: RequestHead, retry: Sending | null): void {
    this.#heads.forwarded = head;
    this.#bodies.forwarded = new GrowingBody();
    this.#retry = retry;
    this.#masking.forgetForwarded();
    this.#watched = { ...this.#watched, forwarded: START };
    this.#events++;
  }

  addAttempt(attempt: Attempt): void {
    this.#otherAttempts.push(attempt);
    this.#events++;
  }

  addHead(head: { response: ResponseHead } | { delivered: ResponseHead }): void {
    Object.assign(this.#heads, head);
    this.#events++;
  }

  addChunk(side: Side, bytes: Uint8Array, at: number): void {
    this.#bodies[side].add(bytes, at, side === 'request' ? Math.min(this.#requestSize, LIMITS.plainBodyBytes) : 0);
    this.#events++;
  }

  addGap(side: Side, size: number): void {
    this.#bodies[side].skip(size);
    this.#events++;
  }

  addMessage(message: SocketMessage): void {
    this.#messages.push({ ...message, bytes: new Uint8Array(message.bytes) });
    this.#events++;
  }

  end(end: ExchangeEnd): void {
    this.#end = end;
    this.#events++;
  }

  /** The client's request, if it has that many bytes. */
  requestOfSize(size: number): Capture['request'] | null {
    return this.#bodies.request.mark.bytes === size ? this.capture().request : null;
  }

  /** Its heads, with none of its bytes. */
  beginning(): Capture {
    return this.masker.capture(this.#unmasked(this.progress));
  }

  /** The capture so far. */
  capture(): Capture {
    if (this.#final) return this.#final;
    if (this.ended && this.#masking.isOutdated) this.searchAgain();
    this.#watch();
    if (!this.ended) return this.#masking.mask(this.#unmasked(NOTHING));
    this.#masking.end();
    this.#final = this.#masking.mask(this.#unmasked(NOTHING));
    return this.#final;
  }

  /** Has all its bytes searched for the credentials that are known now. */
  searchAgain(): void {
    this.#masking = new ExchangeMasking(this.masker);
    this.#watched = NOTHING;
    this.#final = null;
  }

  /** Null when it is better to wait for more. */
  unsaved(saved: Progress): Unsaved | null {
    this.#watch();
    if (!this.#masking.canBeSaved) return null;
    const now = this.#watched;
    const sizes = SIDES.filter((side) => this.#masking.holdsOne(side)).map((side) => [
      saved[side].bytes,
      now[side].bytes,
    ]);
    if (this.#masking.holdsOne('client') || this.#masking.holdsOne('server'))
      sizes.push([saved.messages, now.messages]);
    const grown = sizes.filter(([before, after]) => before !== after);
    if (saved !== NOTHING && !grown.length)
      return { capture: this.#masking.mask(this.#unmasked(saved)), replaces: false };
    const isDue = saved === NOTHING || grown.some(([before = 0, after = 0]) => after >= before * REWRITE_GROWTH);
    return isDue ? { capture: this.capture(), replaces: true } : null;
  }

  #watch(): void {
    if (this.#watched.events === this.#events) return;
    this.#masking.read(this.#unmasked(this.#watched));
    this.#watched = this.progress;
  }

  /** With only the bytes that came after `since`. */
  #unmasked(since: Progress): Capture {
    const { startedAt, transport, route, baseUrl, request } = this.#start;
    const { forwarded, response, delivered } = this.#heads;
    const withBody = <Head>(side: Side, head: Head): Head & Pick<Capture['request'], 'body'> => ({
      ...head,
      body: this.#bodies[side].since(since[side]),
    });
    return {
      startedAt,
      transport,
      route,
      baseUrl,
      request: withBody('request', request),
      forwarded: forwarded ? withBody('forwarded', forwarded) : null,
      response: response ? withBody('response', response) : null,
      delivered: delivered ? withBody('delivered', delivered) : null,
      messages: this.#messages.slice(since.messages),
      otherAttempts: this.#otherAttempts.slice(since.attempts),
      retry: this.#retry,
      ...(this.#end ?? { duration: null, outcome: 'open', failure: null, changes: [], notes: [], losses: [] }),
    };
  }

  /** The reply so far. Nothing is decoded until somebody asks. */
  readReply(api: Api): LiveReply | null {
    const head = this.replyHead;
    if (!head || api === 'http') return null;
    if (this.#reading?.head !== head || this.#reading.api !== api) {
      const body = this.#bodies[this.#heads.delivered ? 'delivered' : 'response'];
      this.#reading = new LiveReading(api, head, this.#start.transport, body);
    }
    return this.#reading.readOn();
  }

  /** After the end: the whole reply, if `readReply` has done most of the work. */
  finishReading(): ReadReply | null {
    const stored = clientSaw(this.capture());
    return stored && this.#reading && this.#reading.head === this.replyHead ? this.#reading.finish(stored.body) : null;
  }
}
