import type { Socket } from 'node:net';

const CR = 0x0d;
const LF = 0x0a;
/** A stream is a flood while this many chunks come in that time: 4,000 a second, which is past what models write. */
const FLOOD = { chunks: 64, withinMs: 16 };
/** A flood's chunks are gathered until either is reached, since each write wakes the client. */
const GATHER = { ms: 1, bytes: 16 * 1024 };

/**
 * Writes the chunks of an HTTP/1.1 body, each with its own framing, and all those of one tick in one write. Node's
 * response would queue four writes for each, which is a large part of what forwarding a token costs.
 */
export class ChunkWriter {
  private chunks: Uint8Array[] = [];
  private size = 0;
  private counted = 0;
  private countedSince = performance.now();
  private flooded = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly socket: Socket) {}

  /** False asks for a pause until the socket drains. */
  write(bytes: Uint8Array): boolean {
    // An empty chunk would end the body.
    if (bytes.length > 0) {
      if (this.chunks.push(bytes) === 1) {
        if (this.flooded) this.timer = setTimeout(this.flush, GATHER.ms);
        else process.nextTick(this.flush);
      }
      this.size += bytes.length + bytes.length.toString(16).length + 4;
      if (this.flooded && this.size >= GATHER.bytes) this.flush();
    }
    return !this.socket.writableNeedDrain;
  }

  /** Says that this tick has no more chunks. */
  hurry(): void {
    if (!this.flooded) this.flush();
  }

  readonly flush = (): void => {
    if (this.size === 0) return;
    const framed = Buffer.allocUnsafe(this.size);
    let at = 0;
    for (const bytes of this.chunks) {
      const digits = bytes.length.toString(16);
      for (let digit = 0; digit < digits.length; digit++) framed[at++] = digits.charCodeAt(digit);
      framed[at++] = CR;
      framed[at++] = LF;
      framed.set(bytes, at);
      at += bytes.length;
      framed[at++] = CR;
      framed[at++] = LF;
    }
    const count = this.chunks.length;
    this.chunks = [];
    this.size = 0;
    if (this.socket.writable) this.socket.write(framed);
    clearTimeout(this.timer);
    this.measure(count);
  };

  private measure(chunks: number): void {
    const now = performance.now();
    const late = now - this.countedSince > FLOOD.withinMs;
    this.counted += chunks;
    if (!late && this.counted < FLOOD.chunks) return;
    this.flooded = !late;
    this.counted = 0;
    this.countedSince = now;
  }
}
