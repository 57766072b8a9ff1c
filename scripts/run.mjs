import { spawnSync } from 'node:child_process';

/** Runs a fixed command line, and ends this process if it fails. */
export function run(command, stdio = 'inherit') {
  const { status } = spawnSync(command, { shell: true, stdio });
  if (status !== 0) process.exit(status ?? 1);
}
