import { existsSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

const entries = {
  cli: 'src/cli/main.ts',
  index: 'src/index.ts',
  desktop: 'main/desktop.ts',
  'node-preload': 'src/run/node-preload.ts',
  'proxy-worker': 'src/proxy/worker.ts',
  'recorder-worker': 'src/recorder/worker.ts',
};

export default defineConfig({
  // CommonJS, with every chunk in one folder, so that workers are found beside any of them, in an asar too.
  main: {
    build: {
      target: 'node18',
      // Each is dozens of files, and every thread would spend a tenth of a second on finding them.
      externalizeDeps: { exclude: ['zod', '@smithy/eventstream-codec'] },
      rolldownOptions: {
        input: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
        output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: 'chunk-[name]-[hash].js' },
      },
    },
  },
  // One script and one style sheet, so that the HTML export can inline the page.
  renderer: {
    root: 'renderer',
    plugins: [react()],
    css: { transformer: 'lightningcss' },
    build: {
      target: 'chrome114',
      cssTarget: 'chrome114',
      minify: true,
      cssCodeSplit: false,
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        input: 'renderer/index.html',
        output: { codeSplitting: false, entryFileNames: 'page.js', assetFileNames: 'page[extname]' },
      },
    },
  },
});
