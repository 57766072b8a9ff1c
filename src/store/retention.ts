import type { Settings } from '../model/settings';
import type { Database } from './database';
import { compactIndex } from './search';
import { deleteEmptySessions } from './sessions';

const DAY = 24 * 60 * 60 * 1000;
const MEGABYTE = 1000 * 1000;
/** Exchanges deleted in one call, so that recording never waits long. */
const BATCH = 200;

const UNPINNED = `SELECT exchanges.id, session FROM exchanges CROSS JOIN sessions ON sessions.id = session
  WHERE stored_at < ? AND NOT open AND NOT pinned ORDER BY stored_at LIMIT ${BATCH}`;

export function usedBytes(db: Database): number {
  return (db.pragma('page_count') - db.pragma('freelist_count')) * db.pragma('page_size');
}

/** Gives the space of deleted rows back to the file system. */
export function releaseSpace(db: Database): void {
  compactIndex(db);
  db.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)');
}

export function isOverSize(db: Database, { maxMegabytes }: Settings['retention']): boolean {
  return maxMegabytes !== null && usedBytes(db) > maxMegabytes * MEGABYTE;
}

/** Deletes one batch of the oldest exchanges past a limit, and says how many. Pinned sessions are spared. */
export function deleteExpired(db: Database, retention: Settings['retention'], now: number): number {
  const oldest = (before: number): { id: number; session: number }[] => db.all(UNPINNED, before);
  const aged = retention.maxDays === null ? [] : oldest(now - retention.maxDays * DAY);
  const candidates = aged.length || !isOverSize(db, retention) ? aged : oldest(Number.MAX_SAFE_INTEGER);
  if (!candidates.length) return 0;
  return db.transaction(() => {
    const sessions: number[] = [];
    for (const { id, session } of candidates) {
      if (!aged.length && !isOverSize(db, retention)) break;
      db.run('DELETE FROM exchanges WHERE id = ?', id);
      sessions.push(session);
    }
    deleteEmptySessions(db, sessions);
    return sessions.length;
  });
}
