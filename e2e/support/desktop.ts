import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { _electron } from '@playwright/test';
import { findEngine } from '../../src/connect';
import { scratch } from './midstream';

/** `MIDSTREAM_ELECTRON`, or the electron package's binary if it has been downloaded. */
export function findElectron(): string | undefined {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  return (
    process.env.MIDSTREAM_ELECTRON ?? (existsSync('node_modules/electron/path.txt') ? require('electron') : undefined)
  );
}

export async function openDesktop({ appPath = resolve('.'), dataDir = scratch(), args = [] as string[] } = {}) {
  const app = await _electron.launch({
    executablePath: findElectron(),
    args: [appPath, '--port', '0', '--data-dir', dataDir, ...args],
  });
  const page = await app.firstWindow();
  await page.waitForURL(/token=/);
  return { app, page, engine: { ...(await findEngine(dataDir)), dataDir } };
}
