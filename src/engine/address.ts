import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, parseJson } from '../model/json';
import { writePrivateFile } from '../store/files';

export interface EngineAddress {
  proxy: string;
  /** The page's URL, with its token. */
  ui: string;
  /** The path of the CA's certificate. */
  ca: string;
}

const pathIn = (dataDir: string): string => join(dataDir, 'engine.json');

export function writeAddress(dataDir: string, address: EngineAddress): void {
  writePrivateFile(pathIn(dataDir), `${JSON.stringify({ ...address, pid: process.pid })}\n`);
}

export function removeAddress(dataDir: string): void {
  rmSync(pathIn(dataDir), { force: true });
}

/** A killed engine leaves its address behind, so this is true only while the folder is locked. */
export function readAddress(dataDir: string): (EngineAddress & { pid: number }) | null {
  try {
    const { proxy, ui, ca, pid } = asObject(parseJson(readFileSync(pathIn(dataDir), 'utf8')));
    const whole = typeof proxy === 'string' && typeof ui === 'string' && typeof ca === 'string';
    return whole ? { proxy, ui, ca, pid: Number(pid) } : null;
  } catch {
    return null;
  }
}
