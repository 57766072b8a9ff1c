import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { scratch } from '../../support/midstream';

export const FILE_TEXT = 'the gate code is in the drawer';

/** A throw-away home with a project in it, and the whole environment of a program that runs there. */
export function sandbox() {
  const outward = Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal));
  if (outward) throw new Error('Real programs run with loopback only. Use `npm run test:real`.');
  const home = scratch();
  const write = (path: string, content: string | Buffer | object) => {
    const file = join(home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return file;
  };
  const cwd = dirname(write('project/note.txt', `${FILE_TEXT}\n`));
  return { home, cwd, write, env: { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', DO_NOT_TRACK: '1' } };
}
