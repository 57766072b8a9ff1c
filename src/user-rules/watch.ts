import { unwatchFile, watchFile } from 'node:fs';

/** Polls, because editors save by replacing a file, which ends a native watch. */
const INTERVAL_MS = 250;

/** Gives a function that sets which files are watched. `onSave` is called when one of them changes. */
export function watchModules(onSave: () => void): (paths: string[]) => void {
  const listener = (): void => onSave();
  let watched: string[] = [];
  return (paths) => {
    for (const path of watched) if (!paths.includes(path)) unwatchFile(path, listener);
    for (const path of paths)
      if (!watched.includes(path)) watchFile(path, { interval: INTERVAL_MS, persistent: false }, listener);
    watched = paths;
  };
}
