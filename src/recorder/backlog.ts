import { sizeOfCapture } from '../model/capture';
import type { Filing } from '../store/exchanges';
import type { OpenExchange } from './open-exchange';

const MIB = 1024 * 1024;

/** What counts as a lull, and how long and how much traffic without one can postpone. A page is not kept waiting. */
const PATIENCE = {
  withPage: { lullMs: 25, longestMs: 250, mostBytes: 4 * MIB },
  alone: { lullMs: 250, longestMs: 10_000, mostBytes: 128 * MIB },
};
/** What even the smallest exchange counts for. */
const LEAST_BYTES = MIB / 8;
/** Captures past this are read from the store again. */
const HELD_BYTES = 8 * MIB;
const SLICE_MS = 10;
const CLOSING_MS = 10_000;

export interface Waiting {
  filing: Filing;
  /** Null once there is no room to hold it. */
  recording: OpenExchange | null;
  size: number;
}

/** Exchanges that are stored but not yet derived. They wait for a lull, since decoding competes with forwarding. */
export class Backlog {
  #waiting: Waiting[] = [];
  #bytes = 0;
  #deadline = 0;
  #timer: NodeJS.Timeout | undefined;
  #nextSlice: NodeJS.Immediate | undefined;

  constructor(
    private readonly derive: (waiting: Waiting) => void,
    private readonly hasPage: () => boolean,
  ) {}

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(filing: Filing, recording: OpenExchange): void {
    const { lullMs, longestMs, mostBytes } = this.hasPage() ? PATIENCE.withPage : PATIENCE.alone;
    if (this.isEmpty) {
      this.#deadline = Date.now() + longestMs;
      this.#timer = setTimeout(() => this.#workInSlices(), lullMs).unref();
    }
    const size = Math.max(LEAST_BYTES, sizeOfCapture(recording.capture()));
    this.#waiting.push({ filing, recording: this.#bytes < HELD_BYTES ? recording : null, size });
    this.#bytes += size;
    if (this.#bytes > mostBytes) this.begin();
  }

  /** Waits for a lull no longer. */
  begin(): void {
    if (this.#timer) this.#workInSlices();
  }

  /** Says that traffic is still flowing. */
  postpone(): void {
    if (Date.now() < this.#deadline) this.#timer?.refresh();
  }

  /** Derives them all. */
  clear(): void {
    this.#workFor(Number.POSITIVE_INFINITY);
  }

  /** Derives for a while. The rest is stored whole, and is derived when the store is next opened. */
  close(): void {
    this.#workFor(CLOSING_MS);
    this.#waiting = [];
  }

  /** New copies are stored between slices. The proxy can hold only so many, and deriving can always be done later. */
  #workInSlices(): void {
    this.#workFor(SLICE_MS);
    if (!this.isEmpty) this.#nextSlice = setImmediate(() => this.#workInSlices());
  }

  /** In the order in which they began. */
  #workFor(milliseconds: number): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#nextSlice);
    this.#timer = undefined;
    this.#waiting.sort((a, b) => a.filing.id - b.filing.id);
    const end = performance.now() + milliseconds;
    while (performance.now() < end) {
      const next = this.#waiting.shift();
      if (!next) break;
      this.#bytes -= next.size;
      this.derive(next);
    }
  }
}
