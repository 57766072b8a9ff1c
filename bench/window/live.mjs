import { Client } from '../support/client.mjs';
import { startMidstream } from '../support/midstream.mjs';
import { clock, quantile } from '../support/stats.mjs';
import { withPage } from './page.mjs';

const EVENTS = 500;
/** Half a second of them, in which the page lists twenty new exchanges and opens one. */
const SETTLING_EVENTS = 50;
/** The last of them may come after the page has moved on to another stream. */
const LEAST_SEEN = EVENTS * 0.8;

/** Runs in the page. Notes when each event of the next stream that it opens is first painted. */
async function watchStamps() {
  const since = performance.now();
  const seen = new Map();
  const blocks = () => document.querySelector('[aria-label="Blocks"]');
  const earlier = blocks();
  await bench.when(() => blocks() && blocks() !== earlier);
  const first = blocks();
  while (first.isConnected && !window.streamsEnded) {
    await bench.painted();
    const now = Date.now();
    for (const [, stamp] of first.textContent.matchAll(/@([\d.]+) /g)) if (!seen.has(stamp)) seen.set(stamp, now);
  }
  return { seen: [...seen], longestTask: bench.longestTask(since) };
}

/** From the server's write of an event to the frame that shows it, with 20 streams running and one of them open. */
export async function live(browser, server) {
  const engine = await startMidstream(server.url);
  const client = new Client(engine.url);
  const { seen, longestTask } = await withPage(browser, engine.ui, '.welcome', async (page) => {
    // The first exchange that a page shows also pays for compiling its views.
    await client.chat({ events: 50, pause: 10 });
    await page.waitForSelector('[aria-label="Blocks"]');
    await page.waitForTimeout(1000);
    const watching = page.evaluate(watchStamps);
    await client.liveStreams(EVENTS);
    await page.evaluate(() => Object.assign(window, { streamsEnded: true }) && null);
    return watching;
  });
  client.close();
  await engine.stop();
  if (seen.length < LEAST_SEEN) throw new Error(`The page showed ${seen.length} of a stream's ${EVENTS} events.`);
  const clockToEpoch = Date.now() - clock();
  const delays = seen.map(([stamp, shownAt]) => shownAt - (Number(stamp) + clockToEpoch));
  return {
    firstToScreen: delays[0],
    toScreen: quantile(delays, 0.5),
    slowToScreen: quantile(delays, 0.95),
    settledToScreen: quantile(delays.slice(SETTLING_EVENTS), 0.95),
    liveTask: longestTask,
  };
}
