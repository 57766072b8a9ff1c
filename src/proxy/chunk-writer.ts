import type { Socket } from 'node:net';

const CR = 0x0d;
const LF = 0x0a;

/**
 * Writes the chunks of an HTTP/1.1 body, each with its own framing, and all those of one tick in one write. Node's
 * response would queue four writes for each, which is a large part of what forwarding a token costs.
 */
export class ChunkWriter {
  private chunks: Uint8Array[] = [];
  private size = 0;

  constructor(private readonly socket: Socket) {}

  /** False asks for a pause until the socket drains. */
  write(bytes: Uint8Array): boolean {
    // An empty chunk would end the body.
    if (bytes.length > 0) {
      if (this.chunks.push(bytes) === 1) process.nextTick(this.flush);
      this.size += bytes.length + bytes.length.toString(16).length + 4;
    }
    return !this.socket.writableNeedDrain;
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
    this.chunks = [];
    this.size = 0;
    if (this.socket.writable) this.socket.write(framed);
  };
}
