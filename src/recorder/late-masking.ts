import { isDeepStrictEqual } from 'node:util';
import { sizeOfCapture } from '../model/capture';
import type { Masker } from '../redaction/mask';
import type { Database } from '../store/database';
import { filingOf, idBefore } from '../store/exchanges';
import { releaseSpace } from '../store/retention';
import type { Archive } from './archive';
import type { Notices } from './notices';

/** How far back the search goes without finding a key, so that a new key does not cost more the longer one records. */
const MOST_CLEAR_BYTES = 64 * 1024 * 1024;
/** Loading an exchange costs about as much as searching this many bytes. */
const BYTES_AN_EXCHANGE = 32 * 1024;

interface Parts {
  db: Database;
  archive: Archive;
  masker: Masker;
  notices: Notices;
}

/** Takes a key out of the exchanges that this process stored before it knew the key, from the newest back. */
export class LateMasking {
  /** Up to this id, exchanges are from before this process. */
  readonly #earlier: number;
  #next = 0;
  #clearBytes = 0;
  #hasRewritten = false;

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
    if (!this.#isDue && !this.#hasRewritten) return false;
    const deadline = performance.now() + milliseconds;
    while (this.#isDue && performance.now() < deadline) this.#guarded(() => this.#maskNext());
    if (!this.#isDue && this.#hasRewritten) {
      this.#hasRewritten = false;
      // The search index, the log and free pages keep what was replaced.
      this.#guarded(() => releaseSpace(this.parts.db));
    }
    return true;
  }

  get #isDue(): boolean {
    return this.#next > this.#earlier && this.#clearBytes < MOST_CLEAR_BYTES;
  }

  #maskNext(): void {
    const { db, archive, masker } = this.parts;
    // Counted first, so that an exchange that cannot be read is passed.
    this.#clearBytes += BYTES_AN_EXCHANGE;
    const id = idBefore(db, this.#next + 1);
    this.#next = id - 1;
    // One that is open is searched again when it ends.
    if (id <= this.#earlier || archive.inFlight.has(id)) return;
    const stored = archive.load(id);
    const masked = masker.capture(stored);
    if (isDeepStrictEqual(masked, stored)) {
      this.#clearBytes += sizeOfCapture(stored);
      return;
    }
    const filing = filingOf(db, id);
    archive.finish(filing, masked);
    this.#clearBytes = 0;
    this.#hasRewritten = true;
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
