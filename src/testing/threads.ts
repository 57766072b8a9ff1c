import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';

import { join } from 'node:path';
import { inject } from 'vitest';

const SOURCES = {
  'module-worker': 'src/user-rules/thread/worker.ts',
  'rewrite-worker': 'src/proxy/rewrite-thread/worker.ts',
};
const folder = join(inject('runFolder'), `threads-${process.pid}`);

/** Stands in for `user-rules/thread/thread-file`. A thread cannot run TypeScript, so each is bundled when a test first starts it. */
export function threadFile(name: keyof typeof SOURCES): string {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${name}.js`);
  const bundle = ['node_modules/rolldown/bin/cli.mjs', SOURCES[name], '-p', 'node', '-f', 'cjs', '-o', file];
  if (!existsSync(file)) execFileSync(process.execPath, bundle);
  // That thread starts the other, which must lie beside it.
  if (name === 'rewrite-worker') threadFile('module-worker');
  return file;
}
