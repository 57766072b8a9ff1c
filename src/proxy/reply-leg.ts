import { STATUS_CODES } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { messageOf } from '../model/errors';
import { type HeaderList, headerValue, withHeader, withoutHeaders } from '../model/headers';
import { LIMITS } from '../model/limits';
import type { Pipe } from '../pipeline/reply-pipe';
import { type ContentDecoder, createContentDecoder } from '../wire/encoding';
import type { Downstream } from './downstream';
import type { ExchangeCopy, Head } from './exchange-copy';

/** Where the body of a server's reply goes. A leg that cannot end at once promises when it has ended. */
export interface ReplyLeg {
  write(bytes: Uint8Array): boolean;
  end(trailers?: HeaderList): unknown;
  cut(): unknown;
}

export type ReplyClient = Pick<Downstream, 'head' | 'write' | 'end' | 'cut'> & Partial<Pick<Downstream, 'onDrain'>>;
type ReplyCopy = Pick<ExchangeCopy, 'head' | 'chunk' | 'note' | 'now'> & { ended: Promise<unknown> };

/** Long enough for a client to have read all that came before a piece that is to arrive apart. */
const APART_MS = 100;

/** Runs `next` once a leg has ended: at once, unless that is promised. */
export function afterEnd(ending: unknown, next: () => void): void {
  if (ending instanceof Promise) void ending.then(next);
  else next();
}

/** Records the `delivered` side of a reply, but only if a rule changes it, which may show late in a stream. */
class DeliveredSide {
  private unrecorded: { bytes: Uint8Array; at: number }[] | null = [];
  private unrecordedBytes = 0;
  private readonly headAt: number;

  constructor(
    private readonly copy: ReplyCopy,
    private readonly pipe: Pipe,
    private readonly head: Head,
  ) {
    this.headAt = copy.now();
  }

  add(pieces: Uint8Array[]): void {
    if (this.unrecorded && this.pipe.changed) {
      this.copy.head('delivered', this.head, this.headAt);
      for (const { bytes, at } of this.unrecorded) this.copy.chunk('delivered', bytes, at);
      this.unrecorded = null;
    }
    for (const bytes of pieces) {
      if (!this.unrecorded) this.copy.chunk('delivered', bytes);
      else if (this.unrecordedBytes <= LIMITS.bodyBytes) {
        this.unrecorded.push({ bytes, at: this.copy.now() });
        this.unrecordedBytes += bytes.length;
      }
    }
  }
}

/** Sends the head, or arranges to, and gives the place for the body: the client itself when no rule looks at it. */
export function startReply(client: ReplyClient, copy: ReplyCopy, head: Head, pipe: Pipe | null): ReplyLeg {
  if (pipe) return new RewrittenReply(client, copy, head, pipe);
  client.head(head);
  return client;
}

/** A reply that passes through rules. The client gets it decompressed, unless it proves untouched before it begins. */
class RewrittenReply implements ReplyLeg {
  private decoder: ContentDecoder | null = null;
  /** The server's own bytes, until the client has been sent a head. */
  private readonly held: Uint8Array[] = [];
  private state: 'holding' | 'passing' | 'closed' | DeliveredSide = 'holding';
  private delayed: Promise<unknown> | undefined;
  private readonly clock: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: ReplyClient,
    private readonly copy: ReplyCopy,
    private readonly original: Head,
    private readonly pipe: Pipe,
  ) {
    try {
      this.decoder = createContentDecoder(headerValue(original.headers, 'content-encoding'), 'each call');
    } catch (error) {
      this.giveUp(error);
    }
    this.deliver([], false);
    this.clock = pipe.ticks ? setInterval(() => this.tick(), 1000).unref() : undefined;
    if (this.clock) void copy.ended.then(() => clearInterval(this.clock));
  }

  write(bytes: Uint8Array): boolean {
    if (this.state === 'passing') return this.client.write(bytes);
    if (this.state === 'holding') this.held.push(bytes);
    return this.deliver(
      this.rewrite((decoder) => decoder.push(bytes)),
      false,
    );
  }

  end(trailers?: HeaderList): unknown {
    this.finish(true);
    if (this.state === 'closed') return undefined;
    // A trailer may be a digest of the server's own bytes.
    return this.endClient(this.state === 'passing' ? trailers : undefined);
  }

  cut(): unknown {
    this.finish(false);
    if (this.state === 'closed') return undefined;
    return this.pipe.endsItself && this.state !== 'passing' ? this.endClient() : this.client.cut();
  }

  private endClient(trailers?: HeaderList): unknown {
    return this.delayed ? this.delayed.then(() => this.client.end()) : this.client.end(trailers);
  }

  private tick(): void {
    const said = this.pipe.tick();
    if (said !== 'over') this.deliver(said, false);
    else {
      this.end();
      this.state = 'closed';
      this.decoder = null;
    }
  }

  private finish(clean: boolean): void {
    clearInterval(this.clock);
    const pieces = this.rewrite((decoder) => decoder.end());
    if (this.decoder) pieces.push(...this.pipe.end(clean));
    if (this.state === 'holding' && !this.pipe.changed) this.pass();
    else this.deliver(pieces, clean);
  }

  private rewrite(decode: (decoder: ContentDecoder) => Uint8Array): Uint8Array[] {
    try {
      const plain = this.decoder && decode(this.decoder);
      return plain?.length ? this.pipe.push(plain) : [];
    } catch (error) {
      this.giveUp(error);
      return [];
    }
  }

  private deliver(pieces: Uint8Array[], last: boolean): boolean {
    if (this.state === 'holding' && this.pipe.untouched) this.pass();
    if (this.state === 'holding' && this.pipe.head) {
      const { status } = this.pipe.head;
      const statusText = status === this.original.status ? this.original.statusText : (STATUS_CODES[status] ?? '');
      let headers = withoutHeaders(this.pipe.head.headers, 'content-encoding', 'content-length');
      if (last) headers = withHeader(headers, 'content-length', String(pieces.reduce((n, p) => n + p.length, 0)));
      this.client.head({ status, statusText, headers });
      this.state = new DeliveredSide(this.copy, this.pipe, { status, statusText, headers });
      this.held.length = 0;
    }
    if (typeof this.state === 'string') return true;
    let ready = true;
    for (const piece of pieces) {
      if (piece === this.pipe.apart) this.delayed = pause(APART_MS).then(() => this.client.write(piece));
      else ready = this.client.write(piece);
    }
    this.state.add(pieces);
    return ready;
  }

  private pass(): void {
    this.state = 'passing';
    this.decoder = null;
    this.client.head(this.original);
    for (const bytes of this.held.splice(0)) this.client.write(bytes);
  }

  private giveUp(error: unknown): void {
    this.copy.note({ kind: 'unread', message: `Rules could not read the reply. ${messageOf(error)}` });
    this.decoder = null;
    if (this.state === 'holding') this.pass();
    else {
      // The client was promised plain bytes, and could not have decompressed these either.
      this.state = 'closed';
      this.client.cut();
    }
  }
}
