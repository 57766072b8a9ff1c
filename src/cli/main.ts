#!/usr/bin/env node
import { createProgram, exitCodeOf } from './program';

// `midstream list | head` closes the pipe early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
// Nor may a notice that nobody reads end an engine, and with it the traffic.
process.stderr.on('error', () => {});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = exitCodeOf(error);
  });
