import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { defineConfig, type Plugin } from 'vitest/config';

/** A cached module holds the paths that its imports resolved to, which go stale when `name.ts` becomes `name/index.ts`. */
const cacheByImports: Plugin = {
  name: 'cache-by-imports',
  configureVitest: ({ experimental_defineCacheKeyGenerator: addToKey }) =>
    addToKey(({ id, sourceCode }) => {
      const imports = Array.from(sourceCode.matchAll(/from '(\.[^']*)'/g), ([, path]) => resolve(dirname(id), path));
      return imports.map((path) => existsSync(`${path}.ts`)).join();
    }),
};

export default defineConfig({
  plugins: [cacheByImports],
  test: {
    // Importing the core takes longer than most files' tests, so a worker does it once for all of its files.
    isolate: false,
    experimental: { fsModuleCache: true, fsModuleCachePath: '.cache/vitest' },
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: '100%',
    globalSetup: 'src/testing/run-folder.ts',
    setupFiles: ['src/testing/seed.ts', 'e2e/support/clean-up.ts'],
    alias: [{ find: /^.*\/thread-file$/, replacement: resolve('src/testing/threads.ts') }],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    projects: [
      { extends: true, test: { name: 'unit', include: ['{src,main,renderer}/**/*.test.ts'] } },
      // These drive the built command.
      { extends: true, test: { name: 'cli', include: ['e2e/cli/**/*.test.ts'] } },
      { extends: true, test: { name: 'real', include: ['e2e/real/**/*.test.ts'], testTimeout: 300_000 } },
      { extends: true, test: { name: 'package', include: ['e2e/package/*.test.ts'], testTimeout: 900_000 } },
    ],
  },
});
