import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';

/** A terminal sends these to the child as well, and a second Ctrl-C makes most agents quit. */
const FROM_THE_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGBREAK'];
const FORWARDED: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP', 'SIGUSR2'];

/** Runs a command on our terminal, and gives its exit code as a shell would. Rejects when it cannot be started. */
export async function runChild(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(command, args, { stdio: 'inherit', env });
  const onTerminal = [0, 1, 2].some(isatty);
  const forward = (signal: NodeJS.Signals): void =>
    void ((onTerminal && FROM_THE_KEYBOARD.includes(signal)) || child.kill(signal));
  const signals = [...FROM_THE_KEYBOARD, ...FORWARDED].filter((signal) => signal in constants.signals);
  for (const signal of signals) process.on(signal, forward);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of signals) process.off(signal, forward);
  }
}
