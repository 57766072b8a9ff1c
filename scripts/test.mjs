// The README's test command: every check that needs no model server.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findBrowser } from '../e2e/support/browser.mjs';
import { run } from './run.mjs';

if (!existsSync('node_modules')) run('npm ci');
else run('npm run build');
for (const script of ['lint', 'types', 'imports']) run(`npm run ${script}`);

const { chromium } = await import('@playwright/test');
if (!findBrowser() && !existsSync(chromium.executablePath())) run('npx playwright install --with-deps chromium');

run('npm run test:unit');
run('npm run test:cli');

// The desktop test needs a display, and skips itself without one.
const headless = process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;
const hasXvfb = headless && !spawnSync('xvfb-run', ['--help']).error;
run(`${hasXvfb ? 'xvfb-run --auto-servernum --server-args="-screen 0 1600x1000x24" ' : ''}npm run test:e2e`);
