import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron';
import { z } from 'zod';

const stateSchema = z.object({
  bounds: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  maximized: z.boolean(),
});

function overlaps(a: Rectangle, b: Rectangle): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Nothing when the file is missing or damaged, or its display is gone. */
function rememberedState(file: string): z.infer<typeof stateSchema> | undefined {
  try {
    const state = stateSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    return screen.getAllDisplays().some(({ workArea }) => overlaps(workArea, state.bounds)) ? state : undefined;
  } catch {
    return undefined;
  }
}

export function createWindow(stateFile: string): BrowserWindow {
  const state = rememberedState(stateFile);
  const window = new BrowserWindow({
    ...(state?.bounds ?? { width: 1360, height: 860 }),
    minWidth: 560,
    minHeight: 400,
    title: 'Midstream',
    icon: join(__dirname, '..', '..', 'assets', 'icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0c1012' : '#eef1f2',
    webPreferences: { sandbox: true, contextIsolation: true, nodeIntegration: false, spellcheck: false },
  });
  if (state?.maximized) window.maximize();
  window.on('close', () => {
    try {
      writeFileSync(stateFile, JSON.stringify({ bounds: window.getNormalBounds(), maximized: window.isMaximized() }), {
        mode: 0o600,
      });
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') window.reload();
  });
  return window;
}

/** Sends the page one of the events that it listens for. */
export function tellPage(window: BrowserWindow, event: 'command' | 'select', detail: string | number): void {
  const script = `window.dispatchEvent(new CustomEvent('midstream:${event}', { detail: ${JSON.stringify(detail)} }))`;
  window.webContents.executeJavaScript(script, true).catch(() => {});
}
