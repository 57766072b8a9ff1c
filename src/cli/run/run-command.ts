import { runChild } from '../../run/child';
import { say } from './report';

/** Runs the command. Where it cannot be started, this says why, and gives the code that a shell would. */
export async function runCommand(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ code: number; started: boolean }> {
  try {
    return { code: await runChild(command, args, env), started: true };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    say(`cannot run ${command}: ${code === 'ENOENT' ? 'there is no such command' : message}`);
    return { code: code === 'ENOENT' ? 127 : 126, started: false };
  }
}
