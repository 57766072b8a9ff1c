import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../model/errors';
import { makeFolder } from '../store/files';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied.',
  EPERM: 'permission is denied.',
  EROFS: 'the file system is read-only.',
  ENOSPC: 'the disk is full.',
  EISDIR: 'it is a folder.',
  ENOTDIR: 'part of its path is a file.',
  ENOENT: 'nothing can be created there.',
};

/** Makes its folder too. Throws a `UserError` that names the cause. */
export async function writeUserFile(path: string, content: string | Uint8Array): Promise<void> {
  try {
    makeFolder(dirname(path));
    await writeFile(path, content);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new UserError(`${path} cannot be written: ${cause}`);
  }
}
