import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf, UserError } from '../model/errors';

const USER_ONLY = 0o600;

export function makeDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(`${dataDir} cannot be the data folder (${messageOf(error)}). Choose another with --data-dir.`);
  }
}

/** SQLite would let everyone read a file that it made. Its side files take this one's mode. */
export function ensurePrivateFile(path: string): void {
  // An existing file is not opened: closing it would drop every lock that this process has on it.
  if (!existsSync(path)) writeFileSync(path, '', { mode: USER_ONLY, flag: 'a' });
}

/** A reader sees the old text or the new, never a part. */
export function writePrivateFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode: USER_ONLY });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new UserError(`${path} could not be written (${messageOf(error)}).`);
  }
}

/** Renames a damaged file, with any side files of those suffixes, and gives its new path. */
export function setAside(path: string, suffixes: string[] = []): string {
  const aside = `${path}.damaged-${new Date().toISOString().replace(/[:.]/g, '-')}`;
  for (const suffix of [...suffixes, '']) {
    if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
  }
  return aside;
}
