import { join } from 'node:path';

/** The script of a thread. The build puts each beside all of its other files. */
export const threadFile = (name: 'module-worker' | 'rewrite-worker'): string => join(__dirname, `${name}.js`);
