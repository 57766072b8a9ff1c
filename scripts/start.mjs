// The README's run command: installs and builds what a fresh clone lacks, and then is `midstream`.
import { existsSync } from 'node:fs';
import { run } from './run.mjs';

// Installing builds as well. Both write to standard error, so that `--json` output stays clean.
run(existsSync('node_modules') ? 'npm run --silent build' : 'npm ci', ['inherit', 2, 2]);
// npm moves to the project's root, but paths and agents belong in the folder where it was typed.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../out/main/cli.js');
