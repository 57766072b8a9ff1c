import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { remoteService } from '../../src/service/service';

/** The built command. Tests run from the project's root. */
export const BIN = resolve(process.env.MIDSTREAM_BIN ?? 'out/main/cli.js');

const leftovers: (() => void)[] = [];

/** Ends the processes that these helpers started, and removes their folders. */
export function cleanUp() {
  for (const clean of leftovers.splice(0).reverse()) clean();
}
process.on('exit', cleanUp);

/** A new folder that goes when the tests end. */
export function scratch(): string {
  const dir = mkdtempSync(join(tmpdir(), 'midstream-test-'));
  leftovers.push(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

export const jsonLines = (output: string) =>
  output
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Runs the command to its end, whatever its exit code. */
export async function midstream(args: string[], options: SpawnOptions = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** Commands on one data folder. `json` throws when the command fails. */
export function commandsIn(dataDir = scratch()) {
  const run = (...args: string[]) => midstream([...args, '--data-dir', dataDir]);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(...args, '--json');
    if (code !== 0) throw new Error(`midstream ${args.join(' ')} exited ${code}: ${stderr}`);
    return jsonLines(stdout);
  };
  return { dataDir, run, json };
}

/** The first JSON line that a long-running command prints. */
export async function readyLine(child: ChildProcess) {
  leftovers.push(() => child.kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) {
    if (!line.startsWith('{')) continue;
    setImmediate(() => child.stdout.resume());
    return JSON.parse(line);
  }
  throw new Error('The command ended before it was ready');
}

/** Starts a long-running command with `--json`, and waits until it is ready. */
export async function launch(args: string[], options: SpawnOptions = {}) {
  const child = spawn(process.execPath, [BIN, ...args, '--json'], { stdio: ['ignore', 'pipe', 'inherit'], ...options });
  const exited = once(child, 'exit');
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  return { ...(await readyLine(child)), child, stop };
}

/** An environment in which every thread first loads this file of e2e/support. */
export const preloading = (name: string) => ({
  ...process.env,
  NODE_OPTIONS: `--require ${JSON.stringify(resolve('e2e/support', name))}`,
});

/** `midstream serve` on free ports: `{proxy, ui, ca, service, run, json, dataDir, child, stop}`. */
export async function serve({ upstream = '', flags = [] as string[], dataDir = scratch(), env = process.env } = {}) {
  const to = upstream ? ['--upstream', upstream] : [];
  const engine = await launch(['serve', '--port', '0', '--data-dir', dataDir, ...to, ...flags], { env });
  return { ...engine, ...commandsIn(dataDir), service: remoteService(engine.ui) };
}
