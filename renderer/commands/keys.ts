import { isDialogOpen } from '../ui/dialog';
import { isMac } from '../ui/kbd';
import { type Command, isEnabled, runCommand } from './command';

/** The shortcut that a key press spells. Shift is part of a symbol such as `?`, and is named only for letters. */
function shortcutOf(event: KeyboardEvent): string | null {
  // Many layouts need Option or AltGr, which Windows reports as Ctrl and Alt, to type a bracket.
  if (event.altKey) return /^[^\w\s]$/.test(event.key) ? event.key : null;
  if (isMac ? event.ctrlKey : event.metaKey) return null;
  const key = event.key.toLowerCase();
  const mod = event.ctrlKey || event.metaKey ? 'mod+' : '';
  return `${mod}${event.shiftKey && /^[a-z]+$/.test(key) ? 'shift+' : ''}${key}`;
}

function isTyping(target: EventTarget | null): boolean {
  return (
    target instanceof HTMLElement &&
    (target.isContentEditable || target.closest('input, textarea, select, [role=menu]') !== null)
  );
}

/** Runs commands for their keys, and for the `midstream:command` events that the desktop menu sends. */
export function listenForCommands(commands: Command[]): void {
  window.addEventListener('keydown', (event) => {
    const shortcut = shortcutOf(event);
    if (!shortcut || event.defaultPrevented || isDialogOpen()) return;
    if (isTyping(event.target) && !shortcut.startsWith('mod+')) return;
    const command = commands.find((each) => each.key === shortcut && isEnabled(each));
    if (!command) return;
    event.preventDefault();
    runCommand(command);
  });
  window.addEventListener('midstream:command', (event) => {
    const command = commands.find(({ id }) => event instanceof CustomEvent && id === event.detail);
    if (command && !isDialogOpen()) runCommand(command);
  });
}
