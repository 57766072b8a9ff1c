import type { Settings } from '../model/settings';
import type { Database } from './database';
import { compactIndex } from './search';
import { deleteEmptySessions } from './sessions';
import { IS_SPARED, sparedBytes } from './spared';

const DAY = 24 * 60 * 60 * 1000;
const MEGABYTE = 1000 * 1000;
/** Exchanges deleted in one call, so that recording never waits long. */
const BATCH = 200;
/** A store past its size is cut to this share of it, so that it is not cut again after every exchange. */
const SHARE_KEPT = 0.95;
/** Up to this size the whole search index is rewritten after a deletion. */
const SMALL_STORE_BYTES = 64 * MEGABYTE;

const UNPINNED = `SELECT exchanges.id, session FROM exchanges CROSS JOIN sessions ON sessions.id = session
  WHERE stored_at < ?2 AND NOT open AND NOT ${IS_SPARED} ORDER BY stored_at LIMIT ?3`;

export function usedBytes(db: Database): number {
  return (db.pragma('page_count') - db.pragma('freelist_count')) * db.pragma('page_size');
}

/** Gives the space of deleted rows back to the file system. */
export function releaseSpace(db: Database): void {
  compactIndex(db, usedBytes(db) < SMALL_STORE_BYTES);
  dropLeftovers(db);
}

/** Free pages and the log keep what was deleted or replaced. */
export function dropLeftovers(db: Database): void {
  db.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)');
}

export function isOverSize(db: Database, { maxMegabytes }: Settings['retention']): boolean {
  return maxMegabytes !== null && usedBytes(db) > maxMegabytes * MEGABYTE;
}

type Candidate = { id: number; session: number };

function remove(db: Database, candidates: Candidate[], enough: () => boolean): number {
  if (!candidates.length) return 0;
  return db.deletingInBulk(() => {
    const sessions: number[] = [];
    for (const { id, session } of candidates) {
      if (enough()) break;
      db.run('DELETE FROM exchanges WHERE id = ?', id);
      sessions.push(session);
    }
    deleteEmptySessions(db, sessions);
    return sessions.length;
  });
}

/**
 * Deletes one batch of the oldest exchanges past a limit, and says how many. Spared sessions do not count towards the
 * size, or they would leave no room for what is new.
 */
export function deleteExpired(db: Database, retention: Settings['retention'], now: number): number {
  const { maxDays, maxMegabytes } = retention;
  const aged = maxDays === null ? [] : db.all<Candidate>(UNPINNED, now, now - maxDays * DAY, BATCH);
  if (aged.length || !isOverSize(db, retention)) return remove(db, aged, () => false);

  const limit = (maxMegabytes ?? 0) * MEGABYTE;
  const spared = sparedBytes(db, usedBytes(db), now);
  const counted = (): number => usedBytes(db) - spared;
  if (counted() <= limit) return 0;
  // The search index shrinks only in `releaseSpace`, so the size alone would ask for too many.
  const target = limit * SHARE_KEPT;
  const [stored = 0] = db.column<number>(`SELECT total(exchanges) FROM sessions WHERE NOT ${IS_SPARED}`, now);
  const excess = Math.min(BATCH, Math.ceil(stored * (1 - target / counted())));
  return remove(db, db.all(UNPINNED, now, Number.MAX_SAFE_INTEGER, excess), () => counted() <= target);
}
