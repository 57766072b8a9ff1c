import { chmodSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { codeCache } from './scripts/code-cache.mjs';

const entries = {
  cli: 'src/cli/main.ts',
  index: 'src/index.ts',
  vitest: 'src/library/vitest.ts',
  playwright: 'src/library/playwright.ts',
  desktop: 'main/desktop.ts',
  'node-preload': 'src/run/node-preload.ts',
  'module-worker': 'src/user-rules/thread/worker.ts',
  'rewrite-worker': 'src/proxy/rewrite-thread/worker.ts',
  'proxy-worker': 'src/proxy/worker.ts',
  'recorder-worker': 'src/app/worker.ts',
};

/** Most are dozens of files, which every thread would spend its start on finding. birpc has no CommonJS. */
const bundled = [
  'zod',
  'birpc',
  '@smithy/eventstream-codec',
  '@cfworker/json-schema',
  'diff',
  'fzstd',
  'commander',
  'minizlib',
  'jsonc-parser',
];

/** The notices of the libraries that are bundled. */
const license = { fileName: 'licenses.md' };

/** npm sets this bit when it links the command, and a later build would lose it. */
const executableCommand = { name: 'executable-command', writeBundle: () => chmodSync('out/main/cli.js', 0o755) };

export default defineConfig({
  // CommonJS, with every chunk in one folder, so that workers are found beside any of them, in an asar too.
  main: {
    plugins: [executableCommand, codeCache],
    build: {
      license,
      target: 'node18',
      externalizeDeps: { exclude: bundled },
      rolldownOptions: {
        input: entries,
        output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: 'chunk-[name]-[hash].js' },
      },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [react()],
    css: { transformer: 'lightningcss' },
    build: {
      license,
      target: 'chrome114',
      cssTarget: 'chrome114',
      minify: true,
      cssCodeSplit: false,
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        input: 'renderer/index.html',
        output: [
          { entryFileNames: 'page.js', chunkFileNames: '[name]-[hash].js', assetFileNames: 'page[extname]' },
          // The HTML export needs the same page as one script.
          {
            dir: 'out/renderer/whole',
            codeSplitting: false,
            entryFileNames: 'page.js',
            assetFileNames: 'page[extname]',
          },
        ],
      },
    },
  },
});
