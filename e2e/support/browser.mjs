import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** `MIDSTREAM_BROWSER`, or a Chromium on PATH. Undefined leaves the choice to Playwright. */
export function findBrowser() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return (
    process.env.MIDSTREAM_BROWSER ??
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  );
}
