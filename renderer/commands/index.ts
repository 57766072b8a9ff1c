import type { Command } from './command';

/** Every command, in the order in which buttons, menus and the palette show them. */
export const commands: Command[] = [];
