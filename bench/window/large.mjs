import { Client } from '../support/client.mjs';
import { Conversation } from '../support/conversation.mjs';
import { startMidstream, verifyCapture } from '../support/midstream.mjs';
import { quantile } from '../support/stats.mjs';
import { withPage } from './page.mjs';

const TURNS = 300;
/** The ids that `recordLarge` gives them. */
const [BLOCK, STREAM, FIRST_TURN] = [1, 2, 3];

/** A data folder with a block of 10 MB, a stream of 100,000 events and a conversation of 300 turns. */
export async function recordLarge(server) {
  const engine = await startMidstream(server.url);
  const client = new Client(engine.url);
  await client.chat({ events: 1000, padding: 10_000, plain: true });
  await client.chat({ events: 100_000 });
  const conversation = new Conversation(30_000);
  for (let turn = 0; turn < TURNS; turn++) {
    await client.chat({ events: 20 }, conversation.grow(1200).request);
    await engine.caughtUp();
  }
  client.close();
  await engine.stop();
  await verifyCapture(engine.dataDir, client.sent);
  return engine.dataDir;
}

/** Runs in the page. From choosing a view to the frame that has its content. */
async function open({ view, content }) {
  if (document.querySelector(content)) throw new Error(`${content} is there before ${view} is opened`);
  const began = performance.now();
  location.hash = view;
  return (await bench.when(() => document.querySelector(content))) - began;
}

/** Runs in the page. Scrolls the transcript to its end, half a screen a frame, and gives the time of each frame. */
async function scroll() {
  const box = document.querySelector('.transcript');
  box.dispatchEvent(new WheelEvent('wheel', { bubbles: true }));
  const times = [await bench.painted()];
  while (box.scrollTop + box.clientHeight < box.scrollHeight - 1 && times.length < 1000) {
    box.scrollTop += box.clientHeight / 2;
    times.push(await bench.painted());
  }
  return { frames: times.slice(1).map((at, index) => at - times[index]), task: bench.longestTask(times[0]) };
}

/** Each is opened in a newly started engine, so that nothing of it is in memory. */
export async function large(browser, server, dataDir) {
  async function afresh(work) {
    const engine = await startMidstream(server.url, { dataDir });
    const result = await withPage(browser, engine.ui, '[aria-label="Blocks"] article', work);
    await engine.stop();
    return result;
  }
  const opened = (view, content) => afresh((page) => page.evaluate(open, { view, content }));
  const { frames, task } = await afresh(async (page) => {
    await page.evaluate(open, { view: `${FIRST_TURN}/conversation`, content: '.transcript article' });
    return page.evaluate(scroll);
  });
  return {
    block: await opened(`${BLOCK}/blocks`, '.long-text .cm-line'),
    streamBlocks: await opened(`${STREAM}/blocks`, '.long-text .cm-line'),
    streamEvents: await opened(`${STREAM}/events`, '.event-line'),
    scrollFrame: quantile(frames, 0.95),
    scrollTask: task,
  };
}
