import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../model/errors';
import { Database, faultOf } from './database';
import { ensurePrivateFile, makeDataDir } from './files';

// The lock is a transaction on an empty SQLite file. Node has no file locks of its own, and unlike a file with a
// process id in it, this one is released by the system when its holder dies.

/** Long enough to outwait another process that is only looking. */
const PATIENCE_MS = 500;

const pathIn = (dataDir: string): string => join(dataDir, 'engine.lock');

/** Makes this process the owner of a data folder. Gives the way to let go, or null when it has another owner. */
export function lockDataDir(dataDir: string): (() => void) | null {
  makeDataDir(dataDir);
  let db: Database | undefined;
  try {
    ensurePrivateFile(pathIn(dataDir));
    db = new Database(pathIn(dataDir), PATIENCE_MS);
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return db.close.bind(db);
  } catch (error) {
    db?.close();
    if (faultOf(error) === 'busy') return null;
    throw new UserError(`${pathIn(dataDir)} could not be locked: ${messageOf(error)}.`);
  }
}

export function isDataDirLocked(dataDir: string): boolean {
  if (!existsSync(pathIn(dataDir))) return false;
  let db: Database | undefined;
  try {
    db = new Database(pathIn(dataDir), 0);
    db.pragma('schema_version');
    return false;
  } catch (error) {
    return faultOf(error) === 'busy';
  } finally {
    db?.close();
  }
}
