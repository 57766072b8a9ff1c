import { Command as CommandIcon, Keyboard, Play, Plug, SunMoon } from 'lucide-react';
import type { Command } from '../commands/command';
import { HelpSheet } from '../commands/help-sheet';
import { Palette } from '../commands/palette';
import { THEMES, useLayout } from '../state/layout';
import { playDemo } from '../tour/state';
import { Dialog, openDialog } from '../ui/dialog';
import { toast } from '../ui/toast';

function nextTheme(): void {
  const theme = THEMES[THEMES.indexOf(useLayout.getState().theme) + 1] ?? 'system';
  useLayout.setState({ theme });
  toast(theme === 'system' ? 'The theme follows the system' : `The theme is ${theme}`);
}

async function showSetup(): Promise<void> {
  const { AgentSetup } = await import('../welcome/agent-setup');
  openDialog(
    <Dialog title="Connect an agent" size="wide">
      <AgentSetup />
    </Dialog>,
  );
}

export const palette: Command = {
  id: 'palette',
  title: 'Commands',
  group: 'Window',
  key: 'mod+k',
  icon: CommandIcon,
  offline: true,
  run: () => openDialog(<Palette />),
};
export const demo: Command = {
  id: 'demo',
  title: 'Play the demo',
  group: 'Window',
  key: 'shift+d',
  icon: Play,
  place: 'toolbar-menu',
  run: playDemo,
};
export const connectAgent: Command = {
  id: 'connect',
  title: 'Connect an agent',
  group: 'Window',
  key: 'a',
  icon: Plug,
  place: 'toolbar-menu',
  run: showSetup,
};

export const windowCommands: Command[] = [
  palette,
  connectAgent,
  demo,
  {
    id: 'theme',
    title: 'Change the theme',
    group: 'Window',
    key: 't',
    icon: SunMoon,
    place: 'toolbar-menu',
    offline: true,
    run: nextTheme,
  },
  {
    id: 'help',
    title: 'Show the keys',
    group: 'Window',
    key: '?',
    icon: Keyboard,
    place: 'toolbar-menu',
    offline: true,
    run: () => openDialog(<HelpSheet />),
  },
];
