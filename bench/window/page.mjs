import { chromium } from '@playwright/test';
import { findBrowser } from '../../e2e/support/browser.mjs';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync'];

export const launchBrowser = () => chromium.launch({ executablePath: findBrowser(), args: OFFLINE });

/** Runs in the page before its own script. Times are taken there, so that driving the browser counts for nothing. */
function instrument() {
  const tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: 'longtask' });
  // A message posted from a frame's callback is handled once that frame has been painted.
  const painted = () =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        port2.postMessage(null);
      }),
    );
  window.bench = {
    painted,
    /** The browser reports only tasks of 50 ms or more, so 0 means that there was none. */
    longestTask: (since) =>
      Math.max(0, ...tasks.filter((task) => task.startTime >= since).map((task) => task.duration)),
    /** The time of the first painted frame in which `test` passes. */
    async when(test) {
      for (const deadline = performance.now() + 30_000; performance.now() < deadline; ) {
        const at = await painted();
        if (test()) return at;
      }
      throw new Error(`The page never came to ${test}`);
    },
  };
}

/** Runs `work` on a new page that shows `url`, once the page has an element like `ready`. */
export async function withPage(browser, url, ready, work) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  try {
    const page = await context.newPage();
    await page.addInitScript(instrument);
    await page.goto(url, { waitUntil: 'commit' });
    const readyAt = await page.evaluate((selector) => bench.when(() => document.querySelector(selector)), ready);
    return await work(page, readyAt);
  } finally {
    await context.close();
  }
}

export async function heapMb(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  return (await devtools.send('Runtime.getHeapUsage')).usedSize / 1e6;
}
