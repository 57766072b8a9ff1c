import type { Command } from 'commander';
import { register as app } from './app';
import { register as decode } from './decode';
import { register as fix } from './fix';
import { register as list } from './list';
import { register as mcp } from './mcp';
import { register as rules } from './rules';
import { register as run } from './run';
import { register as serve } from './serve';
import { register as sessions } from './sessions';
import { register as show } from './show';

/** In the order of the help text. */
export const commands: ((program: Command) => void)[] = [
  // Capturing
  app,
  run,
  serve,
  // Reading
  list,
  show,
  decode,
  sessions,
  // Repairing
  rules,
  fix,
  // Testing
  // For agents
  mcp,
];
