/** 4,000 a second, which is past what models write. */
const CHUNKS = 64;
const WITHIN_MS = 16;

/** Tells whether a stream's chunks come faster than is worth forwarding one by one. */
export class FloodGauge {
  #counted = 0;
  #since = performance.now();
  #flooded = false;

  /** Counts the chunks of one read, and says whether the stream is now a flood. */
  count(chunks: number, now = performance.now()): boolean {
    const late = now - this.#since > WITHIN_MS;
    this.#counted += chunks;
    if (late || this.#counted >= CHUNKS) {
      this.#flooded = !late;
      this.#counted = 0;
      this.#since = now;
    }
    return this.#flooded;
  }
}
