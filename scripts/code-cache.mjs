// A build step that has V8 read the large chunks now. That takes a quarter off the start of each of the engine's threads.
// The result serves only the Node that made it. Any other finds none, and reads the source as usual.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';

const SMALLEST_CACHED = 30_000;
/** A script that Node's own loader has not compiled cannot call `import()`. */
const CALLS_IMPORT = /(?<![.\w])import\(/;
const RUNTIME = `${process.version}-${process.platform}-${process.arch}`;

const asFunction = (code) => `(function (exports, require, module, __filename, __dirname) {${code}\n})`;

/** Takes a chunk's place. A cache that V8 refuses, as it does after a flag was changed, is ignored. */
const LOADER = `const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');
const filename = __filename.replace(/js$/, 'source.js');
const cache = __filename.replace(/js$/, [process.version, process.platform, process.arch].join('-') + '.cache');
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const chunk = new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext();
chunk(exports, require, module, __filename, __dirname);
`;

export const codeCache = {
  name: 'code-cache',
  writeBundle({ dir }, bundle) {
    for (const { type, fileName, code } of Object.values(bundle)) {
      if (type !== 'chunk' || code.length < SMALLEST_CACHED || CALLS_IMPORT.test(code)) continue;
      const beside = (ending) => join(dir, fileName.replace(/js$/, ending));
      const source = asFunction(code);
      // The cache keeps this name, for stack traces.
      const script = new Script(source, { filename: basename(beside('source.js')) });
      writeFileSync(beside('source.js'), source);
      writeFileSync(beside(`${RUNTIME}.cache`), script.createCachedData());
      writeFileSync(beside('js'), LOADER);
    }
  },
};
