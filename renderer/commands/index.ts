import { baselineCommand } from '../compare/baseline';
import { markdownCommand, timelineCommand } from '../conversation/commands';
import { exchangeCommands, viewCommands } from '../exchange/commands';
import { experimentCommands } from '../experiment/commands';
import { listCommands } from '../list/commands';
import { ownRuleCommands } from '../own-rules/commands';
import { ruleCommands } from '../rules/commands';
import { serverCommands } from '../servers/commands';
import { sessionCommands } from '../sessions/commands';
import { settingsCommands } from '../settings/commands';
import { windowCommands } from '../shell/commands';
import { transferCommands } from '../transfer/commands';
import type { Command } from './command';

/** Every command, in the order in which buttons, menus and the palette show them. */
export const commands: Command[] = [
  ...exchangeCommands,
  baselineCommand,
  ...experimentCommands,
  ...listCommands,
  ...viewCommands,
  markdownCommand,
  timelineCommand,
  ...serverCommands,
  ...ruleCommands,
  ...ownRuleCommands,
  ...sessionCommands,
  ...transferCommands,
  ...settingsCommands,
  ...windowCommands,
];
