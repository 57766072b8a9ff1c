import type { Patch, PatchBatch } from '../service/live';
import { patchBlocks, type SentBlock } from './block-patches';
import type { LiveReply } from './live-reading';

type Stale = Extract<Patch, { type: 'stale' }>['what'];

/** Less than the proxy leaves between its batches, so that what they bring is never held again. */
const LEAST_GAP_MS = 4;
/** For counts that change with every exchange, and that cost the page a call each time. */
const SOON_MS = 250;
/** With more than this waiting, the page is told to list the exchanges again. */
const MAX_WAITING = 1000;

/** One page's connection. */
export interface Outlet {
  send(batch: PatchBatch): void;
  /** True while the page has not taken what it was sent. Its patches are merged meanwhile. */
  isBehind(): boolean;
}

export interface Subscription {
  watch(id: number | null): void;
  close(): void;
}

interface Page {
  outlet: Outlet;
  seq: number;
  waiting: Map<string, Patch>;
  watched: { id: number; sent: SentBlock[]; frameCount: number | null; ended: boolean } | null;
}

/** The reply of an exchange so far. `ended` means that it will not change again. */
export type ReplySource = (id: number) => { live: LiveReply | null; ended: boolean };

/** A later patch replaces an earlier one with the same key. */
function keyOf(patch: Patch): string {
  if (patch.type === 'exchange') return `exchange ${patch.summary.id}`;
  if (patch.type === 'stale') return `stale ${patch.what}`;
  return patch.type === 'progress' ? `progress ${patch.task}` : `blocks ${patch.id}`;
}

/** Sends each page what has changed, merged into batches. With no page it does nothing. */
export class LiveFeed {
  readonly #pages = new Set<Page>();
  readonly #staleSoon = new Set<Stale>();
  #timer: NodeJS.Timeout | null = null;
  #sentAt = 0;

  /** `onWatch` is called when a page begins to show a reply as it grows. */
  constructor(
    private readonly replyOf: ReplySource,
    private readonly onWatch?: () => void,
  ) {}

  /** Whether a page shows a reply as it grows: that of one exchange, or any. */
  isWatching(id?: number): boolean {
    return [...this.#pages].some(({ watched }) => watched && !watched.ended && (id ?? watched.id) === watched.id);
  }

  get hasPages(): boolean {
    return this.#pages.size > 0;
  }

  subscribe(outlet: Outlet): Subscription {
    const page: Page = { outlet, seq: 0, waiting: new Map(), watched: null };
    this.#pages.add(page);
    return {
      watch: (id) => {
        page.watched = id === null ? null : { id, sent: [], frameCount: null, ended: false };
        if (id !== null) this.onWatch?.();
        this.wake();
      },
      close: () => void this.#pages.delete(page),
    };
  }

  publish(patch: Patch): void {
    for (const { waiting } of this.#pages) {
      waiting.set(keyOf(patch), patch);
      if (waiting.size <= MAX_WAITING) continue;
      for (const [key, { type }] of waiting) if (type === 'exchange') waiting.delete(key);
      waiting.set('stale exchanges', { type: 'stale', what: 'exchanges' });
    }
    this.wake();
  }

  stale(...whats: Stale[]): void {
    for (const what of whats) this.publish({ type: 'stale', what });
  }

  staleSoon(...whats: Stale[]): void {
    if (!this.hasPages) return;
    if (!this.#staleSoon.size) {
      setTimeout(() => {
        this.stale(...this.#staleSoon);
        this.#staleSoon.clear();
      }, SOON_MS).unref();
    }
    for (const what of whats) this.#staleSoon.add(what);
  }

  /** Says that a watched reply may have grown. */
  wake(): void {
    if (this.#timer || !this.hasPages) return;
    this.#timer = setTimeout(() => this.#send(), Math.max(0, this.#sentAt + LEAST_GAP_MS - performance.now())).unref();
  }

  #send(): void {
    this.#timer = null;
    this.#sentAt = performance.now();
    for (const page of this.#pages) {
      if (page.outlet.isBehind()) {
        this.wake();
        continue;
      }
      const patches = [...this.#blocksFor(page), ...page.waiting.values()];
      page.waiting.clear();
      if (patches.length) page.outlet.send({ seq: page.seq++, patches });
    }
  }

  #blocksFor({ watched }: Page): Patch[] {
    if (!watched || watched.ended) return [];
    const { live, ended } = this.replyOf(watched.id);
    const { frameCount = 0, reply } = live ?? {};
    const all = reply?.choices[0].blocks ?? [];
    const blocks = patchBlocks(all, watched.sent);
    const unchanged = !blocks.length && frameCount === watched.frameCount;
    Object.assign(watched, { ended, frameCount });
    return unchanged ? [] : [{ type: 'blocks', id: watched.id, blocks, count: all.length, frameCount }];
  }
}
