import { Buffer } from 'node:buffer';
import { type Body, chunksOf, type Transport, transportOf } from '../model/capture';
import type { Frame, Framer, Framing } from '../model/frame';
import { type HeaderList, headerValue } from '../model/headers';
import { type ContentDecoder, createContentDecoder } from '../wire/encoding';
import { createFramer, framingOf } from '../wire/framers';
import { asBuffer } from '../wire/text';
import type { KnownCredentials } from './known';
import { channelOf } from './literals';
import { openFrame } from './opened-text';
import { isDelta, stringsOf } from './stream';

/** How far back a credential may have begun. The longest are cloud session tokens, of about 2,000 characters. */
const OVERLAP = 8192;
/** Searched at a time, so that a large body is not copied whole. */
const SLICE_BYTES = 1024 * 1024;
const RAW = '';

const BLOCK_BYTES = 16 * 1024;
/** The last large body with no credential. The next turn repeats most of it, and that part needs no second search. */
const lastClear = new WeakMap<KnownCredentials, { version: number; bytes: Buffer }>();

/** In whole blocks. */
function sharedStart(one: Buffer, other: Buffer): number {
  const most = Math.min(one.length, other.length);
  let size = 0;
  while (size + BLOCK_BYTES <= most && !one.compare(other, size, size + BLOCK_BYTES, size, size + BLOCK_BYTES))
    size += BLOCK_BYTES;
  return size;
}

/**
 * Reads a body once, as it arrives, for any sign of a known credential: in its bytes, behind its compression, or in the
 * text that its deltas add up to. It is much cheaper than masking, which only a body with such a sign then needs.
 */
export class CredentialWatch {
  found = false;
  /** The end of each text that may go on. */
  readonly #tails = new Map<string, string>();
  readonly #news = new Map<string, string[]>();
  readonly #onSocket: boolean;
  #decoder: ContentDecoder | null = null;
  #stream: { framing: Framing; framer: Framer } | null = null;
  /** What came before the framing could be told. Null once it has been. */
  #opening: Uint8Array[] | null = [];
  #unframedBytes = 0;

  constructor(
    private readonly known: KnownCredentials,
    private readonly headers: HeaderList,
    transport: Transport,
  ) {
    this.#onSocket = transportOf(transport, headers) === 'websocket';
    try {
      this.#decoder = createContentDecoder(headerValue(headers, 'content-encoding'));
    } catch {
      // Its bytes are searched as they are.
    }
  }

  /** Whether what has arrived stops inside a credential, or inside an event that may carry on with one. */
  get mayBeInsideOne(): boolean {
    return this.#unframedBytes > 0 || [...this.#tails.values()].some((tail) => this.known.isBegunAtEndOf(tail));
  }

  push(news: Body): void {
    if (!news.bytes.length) return;
    const pieces = this.#onSocket ? Array.from(chunksOf(news), ({ bytes }) => bytes) : [news.bytes];
    for (const piece of pieces) this.#read(this.#decoded(piece));
    this.#search();
  }

  /** Reads an event that was cut short, and lets go of the decoder. */
  end(): void {
    this.#read(this.#decoded(null));
    if (this.#stream) for (const frame of this.#stream.framer.end()) this.#readFrame(frame, this.#stream.framing);
    this.#search();
  }

  #decoded(bytes: Uint8Array | null): Uint8Array {
    try {
      if (this.#decoder) return bytes ? this.#decoder.push(bytes) : this.#decoder.end();
    } catch {
      // The header may be wrong, and the body plain.
      this.#decoder = null;
    }
    return bytes ?? new Uint8Array();
  }

  #read(bytes: Uint8Array): void {
    this.#readRaw(asBuffer(bytes));
    const framed = this.#pastOpening(bytes);
    if (!this.#stream) return;
    this.#unframedBytes += framed.length;
    for (const frame of this.#stream.framer.push(framed)) this.#readFrame(frame, this.#stream.framing);
  }

  #readRaw(bytes: Buffer): void {
    const { known } = this;
    const isLargeOpening = bytes.length > BLOCK_BYTES && !this.#tails.has(RAW) && !this.#news.has(RAW);
    const last = lastClear.get(known);
    const repeated = isLargeOpening && last?.version === known.version ? sharedStart(bytes, last.bytes) : 0;
    for (let from = Math.max(0, repeated - OVERLAP); from < bytes.length; from += SLICE_BYTES) {
      this.#add(RAW, bytes.toString('latin1', from, from + SLICE_BYTES));
      if (bytes.length > BLOCK_BYTES) this.#search();
    }
    if (isLargeOpening && !this.found) lastClear.set(known, { version: known.version, bytes });
  }

  /** Tells the framing, and gives the bytes to frame. Lines of JSON under a wrong content type show only at the second. */
  #pastOpening(bytes: Uint8Array): Uint8Array {
    if (!this.#opening || !bytes.length) return bytes;
    const opening = this.#opening.length ? Buffer.concat([...this.#opening, bytes]) : bytes;
    const type = headerValue(this.headers, 'content-type');
    const framing = this.#onSocket ? 'messages' : framingOf(type, opening);
    const isTold = framing !== 'whole' || opening.length > OVERLAP;
    this.#opening = isTold ? null : [opening];
    if (framing !== 'whole') this.#stream = { framing, framer: createFramer(framing) };
    return opening;
  }

  #readFrame(frame: Frame, framing: Framing): void {
    this.#unframedBytes -= frame.bytes.length;
    if (frame.data === null) return;
    const text = framing === 'eventstream' ? openFrame(frame, framing).text : frame.data;
    if (text !== frame.data) this.#add('unwrapped', text);
    for (const literal of stringsOf(text)) if (isDelta(literal)) this.#add(channelOf(literal), literal.value);
  }

  #add(channel: string, text: string): void {
    const news = this.#news.get(channel);
    if (news) news.push(text);
    else this.#news.set(channel, [text]);
  }

  #search(): void {
    for (const [channel, news] of this.#news) {
      const text = (this.#tails.get(channel) ?? '') + news.join('');
      this.found ||= this.known.find(text).length > 0;
      this.#tails.set(channel, text.slice(-OVERLAP));
    }
    this.#news.clear();
  }
}
