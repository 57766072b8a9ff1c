import { statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, orElse, UserError } from '../model/errors';
import { Database, faultOf } from './database';
import { ensurePrivateFile, makeDataDir, setAside } from './files';
import { formatOf, migrate } from './schema';

export const SIDE_FILES = ['-wal', '-shm'];
/** A larger store is not read through at the start. Damage in it shows when a write meets it. */
const LARGEST_CHECKED_BYTES = 32 * 1024 * 1024;
const SMALLEST_PAGE_BYTES = 512;
const MAKING_MS = 500;

// Vacuuming can only be chosen for an empty file, so it comes first. The triggers that free pieces are recursive.
const NEW_FILE = 'PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL';
const EACH_CONNECTION = `
  PRAGMA synchronous = NORMAL;
  PRAGMA journal_size_limit = 4194304;
  PRAGMA foreign_keys = ON;
  PRAGMA recursive_triggers = ON;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY`;

export const storePath = (dataDir: string): string => join(dataDir, 'captures.db');

export function storeBytes(dataDir: string): number {
  const sizes = ['', ...SIDE_FILES].map((end) => statSync(storePath(dataDir) + end, { throwIfNoEntry: false })?.size);
  return sizes.reduce<number>((sum, size = 0) => sum + size, 0);
}

/** SQLite takes a file shorter than its smallest page for a new store. */
export const isCutToNothing = (path: string): boolean => orElse(() => statSync(path).size < SMALLEST_PAGE_BYTES, false);

/** Another process that is making the store leaves it empty for a moment too. */
function staysCutToNothing(path: string): boolean {
  if (!isCutToNothing(path)) return false;
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, MAKING_MS);
  return isCutToNothing(path);
}

/** Null when the file is damaged. */
function connect(path: string, check: boolean): Database | null {
  ensurePrivateFile(path);
  const db = new Database(path);
  try {
    if (formatOf(db, path) === 0) db.exec(NEW_FILE);
    db.exec(EACH_CONNECTION);
    migrate(db, path);
    const skipped = !check || statSync(path).size > LARGEST_CHECKED_BYTES;
    if (skipped || db.pragma<string>('quick_check') === 'ok') return db;
  } catch (error) {
    if (faultOf(error) !== 'damaged') {
      db.close();
      throw error;
    }
  }
  db.close();
  return null;
}

/**
 * Opens the store in a data folder, or makes one. A damaged store is renamed, and `aside` is its new path. `health`
 * is `unknown` to have a small store read through first, and `damaged` when a write has already found it so.
 */
export function openStore(
  dataDir: string,
  health: 'trusted' | 'unknown' | 'damaged' = 'trusted',
): { db: Database; aside: string | null } {
  const path = storePath(dataDir);
  makeDataDir(dataDir);
  try {
    const existing = health === 'damaged' || staysCutToNothing(path) ? null : connect(path, health === 'unknown');
    if (existing) return { db: existing, aside: null };
    const aside = setAside(path, SIDE_FILES);
    const db = connect(path, false);
    if (!db) throw new Error('a new store is damaged too');
    return { db, aside };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${path} could not be opened: ${messageOf(error)}.`);
  }
}

/** Leaves everything in the main file, so that it can be copied by itself. */
export function closeStore(db: Database): void {
  try {
    db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // On a full disk the log stays, and is read at the next start.
  }
  db.close();
}
