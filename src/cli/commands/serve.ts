import type { Command } from 'commander';
import { subcommand } from '../command';
import { announce, type EngineFlags, engineOptions, stopOnSignal, withEngineOptions } from '../engine-options';

export function register(program: Command): void {
  const command = subcommand(program, 'serve', 'run the proxy and the page without a window', [
    'midstream serve --upstream http://127.0.0.1:8080 --profile llama.cpp',
    'midstream serve --rules team-rules.json --port 0 --json',
  ]);
  withEngineOptions(command).action(async (flags: EngineFlags) => {
    const { startEngine } = await import('../../engine');
    const engine = await startEngine(await engineOptions(flags));
    const stopped = stopOnSignal(engine);
    announce(engine, flags);
    await stopped;
  });
}
