// The README's test command, and with --slow the tests of the command and the window that it leaves out.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { findBrowser } from '../e2e/support/browser.mjs';
import { run, runTogether } from './run.mjs';

/** These run before each commit. Every other file of e2e/cli, and every other spec, counts as slow. */
const JOURNEYS = [
  'e2e/cli/decode.test.ts',
  'e2e/cli/fixtures.test.ts',
  'e2e/cli/library.test.ts',
  'e2e/cli/record.test.ts',
  'e2e/cli/run.test.ts',
  'e2e/cli/run-local.test.ts',
  'e2e/cli/self-repair.test.ts',
  'e2e/cli/translation.test.ts',
  'e2e/exchange.spec.ts',
  'e2e/main-job.spec.ts',
  'e2e/rules.spec.ts',
];

const isSlow = process.argv.includes('--slow');
const everything = readdirSync('e2e', { recursive: true }).map((path) => `e2e/${path.replaceAll('\\', '/')}`);
const chosen = isSlow ? everything.filter((path) => !JOURNEYS.includes(path)) : JOURNEYS;
const commandTests = chosen.filter((path) => /^e2e\/cli\/.*\.test\.ts$/.test(path));
const windowTests = chosen.filter((path) => path.endsWith('.spec.ts'));

/** The desktop tests need a display, and skip themselves without one. */
function withDisplay(command) {
  const headless = process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;
  const hasXvfb = headless && !spawnSync('xvfb-run', ['--help']).error;
  return hasXvfb ? `xvfb-run --auto-servernum --server-args="-screen 0 1600x1000x24" ${command}` : command;
}

// From Node 22 on, the hundreds of commands that tests start then compile the build only once.
process.env.NODE_COMPILE_CACHE ??= resolve('.cache/node');

// Installing builds as well.
run(existsSync('node_modules') ? 'npm run --silent build' : 'npm ci');
const { chromium } = await import('@playwright/test');
if (!findBrowser() && !existsSync(chromium.executablePath())) run('npx playwright install --with-deps chromium');

if (!isSlow) {
  await runTogether(['lint', 'types', 'imports'].map((script) => `npm run --silent ${script}`));
  run('npm run --silent test:unit');
}
run(`npm run --silent test:cli -- ${commandTests.join(' ')}`);
run(withDisplay(`npm run --silent test:e2e -- ${windowTests.join(' ')}`));
