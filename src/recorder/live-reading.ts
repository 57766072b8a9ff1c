import { type ReadReply, ReplyReader } from '../apis';
import type { Reply } from '../model/block';
import { type Api, type Body, chunksOf, type ResponseHead, type Transport } from '../model/capture';
import type { TimedFrame } from '../model/frame';
import { asBuffer } from '../wire/text';
import { type GrowingBody, START } from './growing-body';

/** A reply's frames take several times its bytes, so those of a longer one are not held while it streams. */
const MOST_KEPT_BYTES = 128 * 1024;

export interface LiveReply {
  reply: Reply;
  frameCount: number;
}

/** A reply that is decoded as it grows, for a page. What that finds is kept, so that its end need not decode it again. */
export class LiveReading {
  readonly #reader: ReplyReader;
  #frames: TimedFrame[] | null = [];
  #mark = START;

  constructor(
    readonly api: Api,
    readonly head: ResponseHead,
    transport: Transport,
    private readonly body: GrowingBody,
  ) {
    this.#reader = new ReplyReader(api, head, transport);
  }

  /** Decodes what has arrived since the last call. */
  readOn(): LiveReply {
    const news = this.body.since(this.#mark);
    this.#mark = this.body.mark;
    if (this.#mark.bytes > MOST_KEPT_BYTES) this.#frames = null;
    for (const { bytes, at } of chunksOf(news)) this.#keep(this.#reader.push(bytes, at));
    return this.#reader;
  }

  /**
   * Null when the stored body has to be read instead: a credential was masked in it, a part is missing, or its framing
   * is one that more bytes than the first few may tell better.
   */
  finish(stored: Body): ReadReply | null {
    if (stored.gaps.length || stored.bytes.length > MOST_KEPT_BYTES) return null;
    if (!asBuffer(stored.bytes).equals(this.body.since(START).bytes)) return null;
    this.readOn();
    this.#keep(this.#reader.end());
    const { framing, reply, problem } = this.#reader;
    const frames = this.#frames;
    return frames && framing === 'sse' ? { api: this.api, response: { framing, frames, reply, problem } } : null;
  }

  #keep(frames: TimedFrame[]): void {
    for (const frame of frames) this.#frames?.push(frame);
  }
}
