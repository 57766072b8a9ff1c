import { type Command, Option } from 'commander';
import { type EngineFlags, withEngineOptions } from '../engine-options';

export interface AppFlags extends EngineFlags {
  browser?: boolean;
  demo?: boolean;
}

/** The command line and the Electron entry read the same options. */
export function withAppOptions(command: Command): Command {
  return withEngineOptions(command)
    .option('--browser', 'open the page in a browser instead of the desktop window')
    .addOption(new Option('--demo').hideHelp());
}
