import { startMidstream } from '../support/midstream.mjs';
import { memoryMb } from '../support/processes.mjs';
import { clock } from '../support/stats.mjs';
import { heapMb, withPage } from './page.mjs';
import { COMMON_WORD, RARE_WORD } from './stores.mjs';

/** Runs in the page. From a word's arrival in the search box to the frame with its results. */
async function search({ word, oneRow }) {
  const box = document.querySelector('input[type="search"]');
  const began = performance.now();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(box, word);
  box.dispatchEvent(new Event('input', { bubbles: true }));
  const rows = () => document.querySelectorAll('.exchange-row').length;
  return (await bench.when(() => (oneRow ? rows() === 1 : rows() > 1))) - began;
}

/** Starts the engine on a full store, opens the page, and searches for the rarest word and then the commonest. */
export async function stored(browser, server, dataDir, exchanges) {
  const began = clock();
  const engine = await startMidstream(server.url, { dataDir });
  const engineStart = clock() - began;
  const figures = await withPage(browser, engine.ui, '.exchange-row', async (page, pageStart) => {
    await page.waitForSelector('[aria-label="Blocks"]');
    const rare = await page.evaluate(search, { word: RARE_WORD, oneRow: true });
    await page.waitForTimeout(300);
    const common = await page.evaluate(search, { word: COMMON_WORD, oneRow: false });
    const memory = { heap: await heapMb(page), memory: memoryMb(engine.pid) };
    return { engineStart, start: engineStart + pageStart, rare, common, ...memory };
  });
  const held = (await engine.call('listSessions')).reduce((sum, session) => sum + session.exchanges, 0);
  await engine.stop();
  if (held !== exchanges) throw new Error(`The store holds ${held} of ${exchanges} exchanges.`);
  return figures;
}
