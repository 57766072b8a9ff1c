import type { OnReadOpts, Socket } from 'node:net';
import { FloodGauge } from './flood';

const CR = 0x0d;
const LF = 0x0a;
/** Enough for any chunk that fits in one read. */
const MOST_DIGITS = 5;
/** A flood is left to gather for this long between small reads, since each read wakes the proxy and then the client. */
const GATHER = { ms: 1, belowBytes: 16 * 1024 };

/** Every read is copied out of it before the next begins, so all connections share it. */
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

function hexValue(byte = 0): number {
  if (byte >= 0x30 && byte <= 0x39) return byte - 0x30;
  const lower = byte | 0x20;
  return lower >= 0x61 && lower <= 0x66 ? lower - 0x57 : -1;
}

/** The data of each chunk, if the bytes are whole chunks in their plainest form and none of them ends the body. */
export function wholeChunks(bytes: Buffer): Buffer[] | null {
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    let size = 0;
    for (const limit = at + MOST_DIGITS; at < limit && hexValue(bytes[at]) >= 0; at++) {
      size = size * 16 + hexValue(bytes[at]);
    }
    const end = at + 2 + size;
    if (size === 0 || bytes[at] !== CR || bytes[at + 1] !== LF) return null;
    if (bytes[end] !== CR || bytes[end + 1] !== LF) return null;
    chunks.push(bytes.subarray(at + 2, end));
    at = end + 2;
  }
  return chunks;
}

/** False closes the lane, so that undici gets the next read and can pause the server. */
export type ChunkTaker = (chunks: Buffer[]) => boolean;

/**
 * Lets the tokens of a plain HTTP stream skip Node's readable stream and undici's parser. A chunked body is still valid
 * with whole chunks left out, so a read that holds nothing else goes straight to its taker. Every other read goes to
 * undici, and closes the lane until undici again stands between two chunks.
 */
export class ExpressLane {
  static readonly #byRead = new WeakMap<ArrayBufferLike, ExpressLane>();
  readonly #flood = new FloodGauge();
  #socket: Socket | null = null;
  #lastRead: ArrayBufferLike | null = null;
  #taker: ChunkTaker | null = null;

  /**
   * Opens the lane of the connection on which undici found `data`, a piece of a chunked body, if that was the last
   * thing to arrive. Two bytes after it that are not data can only be the line end of its chunk.
   */
  static openAfter(data: Buffer, taker: ChunkTaker): void {
    const { buffer } = data;
    if (data.byteOffset + data.length + 2 !== buffer.byteLength) return;
    const lane = ExpressLane.#byRead.get(buffer);
    if (lane && lane.#lastRead === buffer) lane.#taker = taker;
  }

  /** `open` makes a connection with these options. */
  async connect(open: (onread: OnReadOpts) => Promise<Socket>): Promise<Socket> {
    this.#socket = await open({ buffer: READ_BUFFER, callback: (size) => this.#read(size) });
    return this.#socket;
  }

  /** False stops the reading, until the socket is next asked for bytes. */
  #read(size: number): boolean {
    const taker = this.#taker;
    const bytes = taker ? Buffer.allocUnsafe(size) : Buffer.allocUnsafeSlow(size);
    READ_BUFFER.copy(bytes, 0, 0, size);
    const chunks = taker && wholeChunks(bytes);
    if (taker && chunks) {
      if (!taker(chunks)) this.#taker = null;
      const gathers = this.#flood.count(chunks.length) && size < GATHER.belowBytes;
      if (gathers) setTimeout(() => this.#socket?.read(0), GATHER.ms);
      return !gathers;
    }
    this.#taker = null;
    this.#lastRead = bytes.buffer;
    // A small buffer lies in a shared pool, whose end is not that of the read.
    if (bytes.length === bytes.buffer.byteLength) ExpressLane.#byRead.set(bytes.buffer, this);
    return this.#socket?.push(bytes) ?? false;
  }
}
