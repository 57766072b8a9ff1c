import { setTimeout as sleep } from 'node:timers/promises';
import { Recent } from '../../model/recent';
import type { Learned, Lesson } from '../../model/server';
import type { Acquaintance } from '../../pipeline/self-repair/foresight';

/** Enough for an agent's side requests and its first tool loop. */
const WATCHED_REPLIES = 8;
/** An agent sends a refused request again and again, and each would cost a whole search. */
const REST_AFTER_FAILURE_MS = 60_000;
/** A local server is often started again with another model. */
const ACQUAINTANCE_MS = 60_000;
/** An agent's next request comes at once, and should have what the last reply taught. */
const REVIEW_PATIENCE_MS = 2000;
const REMEMBERED = 1000;

/** What this proxy knows of its servers besides the settings. It lasts as long as the thread. */
export class Learning {
  /** Lessons whose reply is still on its way. They hold for other requests meanwhile, and are saved if it ends well. */
  readonly provisional = new Set<Learned>();
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly failures = new Recent<string, number>(REMEMBERED);
  private readonly watches = new Recent<string, { replies: number; review: Promise<unknown> }>(REMEMBERED);
  private readonly met = new Recent<string, { at: number; acquaintance: Promise<Acquaintance | null> }>(REMEMBERED);

  /**
   * Waits for the turn to search a server and a model, so that each search finds what the one before has learned. Gives
   * the function that passes the turn on.
   */
  async takeTurn(key: string): Promise<() => void> {
    const before = this.turns.get(key);
    let pass = (): void => {};
    const mine = new Promise<void>((resolve) => {
      pass = resolve;
    });
    this.turns.set(key, mine);
    await before;
    return () => {
      pass();
      if (this.turns.get(key) === mine) this.turns.delete(key);
    };
  }

  failed(search: string): void {
    this.failures.set(search, Date.now());
  }

  hasJustFailed(search: string): boolean {
    return Date.now() - (this.failures.get(search) ?? 0) < REST_AFTER_FAILURE_MS;
  }

  acquaintanceWith(upstream: string, meet: () => Promise<Acquaintance | null>): Promise<Acquaintance | null> {
    const known = this.met.get(upstream);
    if (known && Date.now() - known.at < ACQUAINTANCE_MS) return known.acquaintance;
    const acquaintance = meet();
    this.met.set(upstream, { at: Date.now(), acquaintance });
    return acquaintance;
  }

  /** The first exchanges of a client with a server are watched for what no refusal would show. */
  isWatched(pair: string): boolean {
    return (this.watches.get(pair)?.replies ?? 0) < WATCHED_REPLIES;
  }

  hasWorked(pair: string): boolean {
    return (this.watches.get(pair)?.replies ?? 0) > 0;
  }

  /** Settles when the latest watched reply has been reviewed, or is no longer worth waiting for. */
  reviewOf(pair: string): Promise<unknown> | null {
    return this.watches.get(pair)?.review ?? null;
  }

  /** `review` says whether the reply succeeded. One that failed has shown nothing. */
  async watch(pair: string, review: Promise<boolean>): Promise<void> {
    const awaited = Promise.race([review, sleep(REVIEW_PATIENCE_MS, null, { ref: false })]);
    const watch = this.watches.get(pair) ?? { replies: 0, review: awaited };
    this.watches.set(pair, Object.assign(watch, { review: awaited }));
    if (await review) watch.replies++;
  }
}

export const asLearned = (lesson: Lesson): Learned => ({
  ...lesson,
  id: '',
  refusal: { exchange: null, status: null, words: '', at: 0 },
});
