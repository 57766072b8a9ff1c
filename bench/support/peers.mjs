import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The peers are no dependencies of the project, so they live outside it. */
export const PEERS = process.env.PEERS ?? join(tmpdir(), 'peers');
export const MITMDUMP = join(PEERS, 'mitm', 'bin', 'mitmdump');

function install(name, installer, args) {
  console.error(`Installing ${name} in ${PEERS}`);
  mkdirSync(PEERS, { recursive: true, mode: 0o700 });
  try {
    execFileSync(installer, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  } catch (error) {
    throw new Error(`${name} could not be installed with ${installer}: ${error.message}`);
  }
}

export function installPeers() {
  if (!existsSync(join(PEERS, 'node_modules', 'mockttp'))) {
    install('mockttp', 'npm', ['install', '--prefix', PEERS, '--ignore-scripts', 'mockttp@4']);
  }
  if (!existsSync(MITMDUMP)) {
    install('mitmproxy', 'micromamba', ['create', '-y', '-p', join(PEERS, 'mitm'), '-c', 'conda-forge', 'mitmproxy']);
  }
}
