import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { messageOf } from '../../model/errors';
import { STOP_SIGNALS } from '../signals';

/** The build puts every chunk in out/main. */
const PACKAGE_ROOT = join(__dirname, '..', '..');

/** A runtime that dies this soon, in one of these ways, never showed a window. */
const START_MS = 15_000;
const CRASHES: (string | number | null)[] = ['SIGTRAP', 'SIGABRT', 'SIGSEGV', 'SIGILL', 126, 127];

export const hasDisplay = (): boolean =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Why there is no desktop window. */
export class NoDesktop extends Error {}

/** Electron's download reads the proxy variables only when it is told to. */
export const downloadEnvironment = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.keys(env).some((name) => /^https?_proxy$/i.test(name)) ? { ELECTRON_GET_USE_PROXY: '1', ...env } : env;

/** From Ubuntu 24.04 on, only a program with an AppArmor profile may make the namespaces that the sandbox needs. */
function sandboxAdvice(): string {
  const setting = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
  const isRestricted = existsSync(setting) && readFileSync(setting, 'utf8').trim() === '1';
  return isRestricted ? ' AppArmor denies it a sandbox here. The .deb brings a profile that allows one.' : '';
}

/** The executable, and the arguments that name our app to it. */
async function findElectron(): Promise<[string, ...string[]]> {
  if (process.env.MIDSTREAM_ELECTRON) return [process.env.MIDSTREAM_ELECTRON, PACKAGE_ROOT];
  if (process.versions.electron) return [process.execPath];
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 22 || (major === 22 && minor < 12))
    throw new NoDesktop(`The desktop window needs Node 22.12 or later, and this is Node ${process.versions.node}.`);
  // The package downloads its binary on first use, and says so on standard output, which must stay ours.
  const asking = spawn(process.execPath, ['-p', 'try { require("electron") } catch { process.exit(1) }'], {
    cwd: PACKAGE_ROOT,
    env: downloadEnvironment(process.env),
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const slow = setTimeout(() => process.stderr.write('Downloading Electron, once…\n'), 1500);
  const [output, [code]] = await Promise.all([asking.stdout ? text(asking.stdout) : '', once(asking, 'exit')]);
  clearTimeout(slow);
  if (code !== 0) throw new NoDesktop('Electron is not installed, or could not be downloaded.');
  return [output.trim().split('\n').at(-1) ?? '', PACKAGE_ROOT];
}

/** Runs the desktop app with these arguments and gives its exit code. Throws NoDesktop when it cannot start. */
export async function runDesktop(args: string[]): Promise<number> {
  if (!hasDisplay()) throw new NoDesktop('There is no display for the desktop window.');
  const [electron, ...app] = await findElectron();
  const startedAt = Date.now();
  const child = spawn(electron, [...app, ...args], { stdio: 'inherit' });
  const forward = (): void => void child.kill('SIGTERM');
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, 'exit');
    if (Date.now() - startedAt < START_MS && CRASHES.includes(signal ?? code))
      throw new Error(`it ended with ${signal ?? code}`);
    return code ?? 1;
  } catch (error) {
    throw new NoDesktop(`Electron could not start: ${messageOf(error)}.${sandboxAdvice()}`);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, forward);
  }
}
