import type { Readable } from 'node:stream';
import type { HeaderList } from '../../model/headers';
import type { Head } from '../exchange-copy';
import type { Target } from '../targets';

/** The server is paused once this much waits for a sink. A validator's error can repeat a large request many times. */
const MOST_HELD_BYTES = 16 * 1024 * 1024;

/** A body that is still arriving from the client. */
export interface StreamedBody {
  /** The body from its first byte. Null once that is no longer kept. */
  stream(): Readable | null;
}

/** One request to a server. */
export interface Outgoing {
  target: Target;
  method: string;
  headers: HeaderList;
  body: Uint8Array | StreamedBody | null;
  /** Stops the request, or the reply that it has got. */
  signal: AbortSignal;
  /** The clock by which the reply is timed. */
  now(): number;
  /** Hears of each 1xx reply. */
  onInterim?(head: Head): void;
  /** Hears that it goes once more, since its connection was stale. */
  onResend?(): void;
}

export interface ReplySink {
  /** False pauses the server until `resume`. */
  data(chunk: Buffer, at: number): boolean;
  end(trailers: HeaderList): void;
  fail(error: Error): void;
}

/** A server's reply from its head on. The body is kept until it is given a sink, so it can be looked at first. */
export class ServerReply {
  readonly at: number;
  /** What has arrived and has not gone to a sink. */
  readonly held: { bytes: Buffer; at: number }[] = [];
  private heldBytes = 0;
  private ending: { trailers: HeaderList } | { error: Error } | null = null;
  private sink: ReplySink | null = null;
  private onNews = (): void => {};

  constructor(
    readonly head: Head,
    private readonly flow: { pause(): void; resume(): void },
    private readonly now: () => number,
  ) {
    this.at = now();
  }

  /** Whether the body has arrived to its proper end. */
  get whole(): boolean {
    return this.ending !== null && 'trailers' in this.ending;
  }

  push(bytes: Buffer): void {
    if (!this.sink) {
      this.held.push({ bytes, at: this.now() });
      this.heldBytes += bytes.length;
      if (this.heldBytes > MOST_HELD_BYTES) this.flow.pause();
      this.onNews();
    } else if (!this.sink.data(bytes, this.now())) this.flow.pause();
  }

  finish(ending: NonNullable<ServerReply['ending']>): void {
    if (this.ending) return;
    this.ending = ending;
    this.onNews();
    this.tellEnding();
  }

  /** The body so far, once it has ended, has `bytes` bytes or has taken `ms`. A sink still gets all of it. */
  async peek({ bytes, ms }: { bytes: number; ms: number }): Promise<Buffer> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      timer = setTimeout(resolve, ms);
      this.onNews = () => {
        if (this.ending || this.heldBytes >= Math.min(bytes, MOST_HELD_BYTES)) resolve();
      };
      this.onNews();
    });
    clearTimeout(timer);
    this.onNews = () => {};
    return Buffer.concat(this.held.map((chunk) => chunk.bytes));
  }

  pipeTo(sink: ReplySink): void {
    let ready = true;
    for (const { bytes, at } of this.held.splice(0)) ready = sink.data(bytes, at);
    this.sink = sink;
    if (this.ending) this.tellEnding();
    else if (ready) this.resume();
  }

  readonly resume = (): void => {
    if (!this.ending) this.flow.resume();
  };

  private tellEnding(): void {
    const { ending, sink } = this;
    if (ending && 'trailers' in ending) sink?.end(ending.trailers);
    else if (ending) sink?.fail(ending.error);
  }
}
