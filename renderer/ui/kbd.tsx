import type { ReactNode } from 'react';

export const isMac = /Mac/.test(navigator.platform);

const NAMES: Record<string, string> = isMac
  ? { mod: '⌘', shift: '⇧', alt: '⌥' }
  : { mod: 'Ctrl', shift: 'Shift', alt: 'Alt' };

/** Shows a shortcut such as `mod+k` as this platform writes it. */
export function Kbd({ shortcut }: { shortcut: string }): ReactNode {
  const names = shortcut.split('+').map((key) => NAMES[key] ?? key.charAt(0).toUpperCase() + key.slice(1));
  return <kbd>{names.join(isMac ? '' : ' ')}</kbd>;
}
