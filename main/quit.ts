import { setTimeout as sleep } from 'node:timers/promises';
import { app, type BrowserWindow, dialog, session } from 'electron';
import { plural } from '../src/cli/output';
import type { Engine } from '../src/engine';

/** A stalled recorder must not keep the window from closing. */
const ANSWER_MS = 5000;

async function mayQuit(window: BrowserWindow, engine: Engine): Promise<boolean> {
  const state = await Promise.race([engine.service.getState().catch(() => undefined), sleep(ANSWER_MS)]);
  if (!state?.openExchanges) return true;
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: `${plural(state.openExchanges, 'exchange')} still running`,
    detail: 'Quitting stops the proxy, and the agent sees its stream cut. What has arrived is kept.',
    buttons: ['Keep Running', 'Quit'],
    defaultId: 0,
    cancelId: 0,
  });
  return response === 1;
}

/** Asks before cutting live streams, and lets the engine flush its capture before the process ends. */
export function guardQuit(window: BrowserWindow, engine: Engine & { joined: boolean }): void {
  let settled = engine.joined;
  let asking = false;
  window.on('close', async (event) => {
    if (settled) return;
    event.preventDefault();
    if (asking) return;
    asking = true;
    settled = await mayQuit(window, engine);
    asking = false;
    if (settled) window.close();
  });
  const quitNow = (): void => {
    settled = true;
    if (!window.isDestroyed()) window.close();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quitNow);

  let stopping = false;
  const stop = (): void => {
    // The page keeps its layout in a cookie, which Chromium writes late.
    if (!stopping)
      void Promise.allSettled([engine.stop(), session.defaultSession.cookies.flushStore()]).then(() => app.exit(0));
    stopping = true;
  };
  app.on('window-all-closed', stop);
  app.on('will-quit', (event) => {
    event.preventDefault();
    stop();
  });
}
