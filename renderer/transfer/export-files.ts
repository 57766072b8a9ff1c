import type { ExportResult } from '../../src/service/fixtures';
import { download } from '../ui/files';
import { zip } from './zip';

type ExportFile = ExportResult['files'][number];

export function bytesOf({ content, binary }: ExportFile): Uint8Array<ArrayBuffer> {
  return binary ? Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)) : new TextEncoder().encode(content);
}

/** Saves one file as it is and several as an archive, and gives the name. */
export function saveFiles(files: ExportFile[]): string {
  const only = files.length === 1 ? files[0] : undefined;
  const name = only?.name ?? 'capture.zip';
  download(name, only ? bytesOf(only) : zip(files.map((file) => ({ name: file.name, bytes: bytesOf(file) }))));
  return name;
}
