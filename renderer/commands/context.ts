import { createContext, useContext } from 'react';
import { type Command, isOffered } from './command';

/** Views that list commands get them from here, since commands open those views and cannot be imported by them. */
export const CommandsContext = createContext<Command[]>([]);

export function useCommands(place?: Command['place']): Command[] {
  return useContext(CommandsContext).filter((command) => isOffered(command) && (!place || command.place === place));
}

export function byGroup(commands: Command[]): [group: string, commands: Command[]][] {
  const groups = new Set(commands.map(({ group }) => group));
  return [...groups].map((group) => [group, commands.filter((command) => command.group === group)]);
}
