import type { Command } from 'commander';
import { subcommand } from '../command';
import { withEngineOptions } from '../engine-options';
import type { RunFlags } from '../run/agent';

export function register(program: Command): void {
  const command = subcommand(program, 'run', 'run an agent or any command through the proxy', [
    'midstream run -- codex',
    'midstream run --profile llama.cpp -- claude -p "explain this repo"',
    'midstream run --intercept llm.example.com -- python app.py',
  ]);
  withEngineOptions(command)
    .option('--name <name>', "the session's name (default: the command's)")
    .argument('<command...>', 'the command and its arguments')
    .passThroughOptions()
    .action(async (argv: string[], flags: RunFlags) => {
      const { runAgent } = await import('../run/agent');
      process.exitCode = await runAgent(argv, flags);
    });
}
