import { app, session } from 'electron';

/** Keeps the window on the engine's page, and the page away from everything else. */
export function lockDown(origin: string): void {
  const { host } = new URL(origin);
  const own = [`http://${host}/`, `ws://${host}/`, `blob:${origin}/`, 'data:', 'devtools:'];
  const isOwn = (url: string): boolean => own.some((prefix) => url.startsWith(prefix));
  const granted = (permission: string): boolean => permission === 'clipboard-sanitized-write';

  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, permission, answer) => answer(granted(permission)));
  defaultSession.setPermissionCheckHandler((_contents, permission) => granted(permission));
  defaultSession.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !isOwn(url) }));
  // Its dictionaries would be fetched from the network.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);

  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.on('will-navigate', (event, url) => {
      if (url !== contents.getURL()) event.preventDefault();
    });
  });
}
