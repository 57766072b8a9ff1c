import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { respond } from './respond';

export const PLAIN_TEXT = 'text/plain; charset=utf-8';

const TYPES = new Map([
  ['html', 'text/html; charset=utf-8'],
  ['js', 'text/javascript; charset=utf-8'],
  ['css', 'text/css; charset=utf-8'],
  ['svg', 'image/svg+xml'],
  ['png', 'image/png'],
  ['woff2', 'font/woff2'],
]);

/** The built page is one flat folder, so a name with a separator or an escape in it is never a file. */
const FILE_NAME = /^[\w-]+\.(\w+)$/;

export async function serveFile(response: ServerResponse, pageDir: string, name: string): Promise<void> {
  const type = TYPES.get(FILE_NAME.exec(name)?.[1] ?? '');
  const bytes = type && (await readFile(join(pageDir, name)).catch(() => null));
  if (type && bytes) respond(response, 200, type, bytes);
  else
    respond(
      response,
      404,
      PLAIN_TEXT,
      name === 'index.html' ? 'The page is not built. Run `npm run build`.' : 'Not found.',
    );
}
