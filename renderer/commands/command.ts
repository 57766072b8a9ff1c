import type { LucideIcon } from 'lucide-react';
import type { ExchangeDetail } from '../../src/service/captures';
import { useSelection } from '../state/selection';
import { readOnly } from '../state/service';
import type { MenuItem } from '../ui/menu';
import { attempt } from '../ui/toast';

/** One thing the user can do. It appears in the palette and the help sheet, and answers to its key. */
export interface Command {
  id: string;
  title: string;
  group: 'Exchange' | 'Views' | 'Find' | 'Sessions' | 'Rules' | 'Window';
  /** Such as `j`, `?`, `shift+f` or `mod+k`, where `mod` is ⌘ on a Mac and Ctrl elsewhere. */
  key?: string;
  icon?: LucideIcon;
  /** Where it also has a button: the top bar, the exchange's heading, the menu of either, or the rules pane. */
  place?: 'toolbar' | 'toolbar-menu' | 'exchange' | 'exchange-menu' | 'rules';
  /** Also offered in an exported HTML file, which has no engine. */
  offline?: boolean;
  enabled?(): boolean;
  /** A failure is shown to the user. */
  run(): unknown;
}

interface ExchangeCommand extends Omit<Command, 'group' | 'enabled' | 'run'> {
  applies?(exchange: ExchangeDetail): boolean;
  run(exchange: ExchangeDetail): unknown;
}

/** A command that acts on the open exchange. */
export function exchangeCommand({ applies = () => true, run, ...rest }: ExchangeCommand): Command {
  const target = (): ExchangeDetail | null => {
    const { exchange } = useSelection.getState();
    return exchange && applies(exchange) ? exchange : null;
  };
  const runOnTarget = (): unknown => {
    const exchange = target();
    return exchange && run(exchange);
  };
  return { ...rest, group: 'Exchange', enabled: () => target() !== null, run: runOnTarget };
}

export const isOffered = (command: Command): boolean => !readOnly || command.offline === true;
export const isEnabled = (command: Command): boolean => isOffered(command) && (command.enabled?.() ?? true);

export function runCommand(command: Command): void {
  if (isEnabled(command)) void attempt(command.run);
}

export function menuItemOf(command: Command): MenuItem {
  const { title, icon, key, run } = command;
  return { title, icon, shortcut: key, disabled: !isEnabled(command), run };
}
