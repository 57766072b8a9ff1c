import { defineConfig } from '@playwright/test';
import { findBrowser } from './e2e/support/browser.mjs';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // Each test has an engine and ports of its own. A file's tests stay in turn, since desktop windows share one focus.
  workers: '100%',
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { viewport: { width: 1280, height: 800 }, launchOptions: { executablePath: findBrowser() } },
});
