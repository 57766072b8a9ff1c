import { isDeepStrictEqual } from 'node:util';
import { sizeOfCapture } from '../model/capture';
import type { Masker } from '../redaction/mask';
import type { Database } from '../store/database';
import { filingOf, idBefore } from '../store/exchanges';
import { dropLeftovers } from '../store/retention';
import { rewriteIndex } from '../store/search';
import type { Archive } from './archive';
import type { Intake } from './intake';
import type { Notices } from './notices';

/** How far back the search goes without finding a key, so that a new key does not cost more the longer one records. */
const MOST_CLEAR_BYTES = 64 * 1024 * 1024;
/** Loading an exchange costs about as much as searching this many bytes. */
const BYTES_AN_EXCHANGE = 32 * 1024;

interface Parts {
  db: Database;
  archive: Archive;
  intake: Intake;
  masker: Masker;
  notices: Notices;
}

/** Takes a key out of the exchanges that this process stored before it knew the key, from the newest back. */
export class LateMasking {
  /** Up to this id, exchanges are from before this process. */
  readonly #earlier: number;
  #next = 0;
  #clearBytes = 0;
  /** The steps that are left of taking replaced words out of the search index. */
  #reindexing: Iterator<void> | null = null;
  #hasLeftovers = false;

  constructor(private readonly parts: Parts) {
    this.#earlier = idBefore(parts.db);
    parts.masker.known.onNewKey = () =>
      this.#guarded(() => {
        this.#next = idBefore(parts.db);
        this.#clearBytes = 0;
      });
  }

  /** Works for about that long. Says whether there was any work. */
  work(milliseconds: number): boolean {
    if (!this.#hasWork) return false;
    const deadline = performance.now() + milliseconds;
    while (this.#hasWork && performance.now() < deadline) this.#guarded(() => this.#step());
    return true;
  }

  get #isDue(): boolean {
    return this.#next > this.#earlier && this.#clearBytes < MOST_CLEAR_BYTES;
  }

  get #hasWork(): boolean {
    return this.#isDue || this.#hasLeftovers;
  }

  #step(): void {
    if (this.#isDue) {
      // Even a clean record may have been saved with the key while it was open.
      this.#hasLeftovers = true;
      this.#maskNext();
    } else if (this.#reindexing) {
      if (this.#reindexing.next().done) this.#reindexing = null;
    } else {
      this.#hasLeftovers = false;
      dropLeftovers(this.parts.db);
    }
  }

  #maskNext(): void {
    const { db, archive, intake, masker } = this.parts;
    // Counted first, so that an exchange that cannot be read is passed.
    this.#clearBytes += BYTES_AN_EXCHANGE;
    const id = idBefore(db, this.#next + 1);
    this.#next = id - 1;
    if (id <= this.#earlier || intake.saveAfresh(id)) return;
    const stored = archive.load(id);
    const masked = masker.capture(stored);
    if (isDeepStrictEqual(masked, stored)) {
      this.#clearBytes += sizeOfCapture(stored);
      return;
    }
    const filing = filingOf(db, id);
    archive.finish(filing, masked);
    this.#clearBytes = 0;
    this.#reindexing = rewriteIndex(db);
    archive.forget();
    archive.derive(filing, masked);
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.parts.notices.storeFailed(error);
    }
  }
}
