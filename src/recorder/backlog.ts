import type { Capture } from '../model/capture';
import type { Filing } from '../store/exchanges';

const LULL_MS = 250;
/** Traffic that never pauses postpones nothing for longer than this, or past that much, so catching up stays short. */
const LONGEST_WAIT_MS = 10_000;
const MOST_BYTES = 128 * 1024 * 1024;
/** What even the smallest exchange counts for. */
const LEAST_BYTES = MOST_BYTES / 1000;
/** Captures past this are read from the store again. */
const HELD_BYTES = 16 * 1024 * 1024;

export interface Waiting {
  filing: Filing;
  capture: Capture | null;
}

const sizeOf = ({ request, forwarded, response, delivered, messages }: Capture): number =>
  [request.body, forwarded?.body, response?.body, delivered?.body, ...messages].reduce(
    (sum, each) => sum + (each?.bytes.length ?? 0),
    0,
  );

/** Exchanges that are stored but not yet derived. They wait for a lull, since decoding competes with forwarding. */
export class Backlog {
  #waiting: Waiting[] = [];
  #bytes = 0;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly derive: (waiting: Waiting) => void) {}

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(filing: Filing, capture: Capture): void {
    if (this.isEmpty) {
      this.#since = Date.now();
      this.#timer = setTimeout(() => this.clear(), LULL_MS).unref();
    }
    const held = this.#bytes < HELD_BYTES;
    this.#waiting.push({ filing, capture: held ? capture : null });
    this.#bytes += Math.max(LEAST_BYTES, sizeOf(capture));
    if (this.#bytes > MOST_BYTES) this.clear();
  }

  /** Says that traffic is still flowing. */
  postpone(): void {
    if (Date.now() - this.#since < LONGEST_WAIT_MS) this.#timer?.refresh();
  }

  /** Derives them all, in the order in which they began. */
  clear(): void {
    clearTimeout(this.#timer);
    const waiting = this.#waiting.sort((a, b) => a.filing.id - b.filing.id);
    this.#timer = undefined;
    this.#waiting = [];
    this.#bytes = 0;
    for (const each of waiting) this.derive(each);
  }
}
