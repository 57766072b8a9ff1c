import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { patchBlocks } from './block-patches';
import { CHAT_END, chatEvent, testRecorder } from './testing/recorder';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const nextFrame = () => vi.advanceTimersByTime(20);
const blockPatches = ({ patches }) => patches.flatMap((patch) => (patch.type === 'blocks' ? patch.blocks : []));

test('a watcher gets each block from its start, and then only what is added', () => {
  const { begin, page } = testRecorder();
  const exchange = begin()
    .head()
    .send(chatEvent({ content: 'One ' }));
  const [watcher, other] = [page(), page()];
  watcher.watch(1);
  nextFrame();
  exchange.send(chatEvent({ content: 'two ' })).send(chatEvent({ content: 'three' }));
  nextFrame();
  expect(blockPatches(watcher).map(({ offset, block }) => [offset, block.text])).toEqual([
    [0, 'One '],
    [4, 'two three'],
  ]);

  exchange.send(CHAT_END).close();
  nextFrame();
  expect(blockPatches(watcher).at(-1)).toMatchObject({ offset: 0, block: { text: 'One two three', closed: true } });
  expect(watcher.seqs).toEqual([0, 1, 2]);
  expect(other.patches).toMatchObject([{ type: 'exchange', summary: { id: 1, outcome: 'complete' } }]);
});

test('a block that moves up to make room for another is sent whole', () => {
  const block = (kind, text, frame) => ({ kind, text, frames: [[frame, frame]], closed: false });
  const sent = [];
  patchBlocks([block('text', 'ab', 0)], sent);
  const patches = patchBlocks([block('text', 'later and longer', 1), block('text', 'ab', 0)], sent);
  expect(patches.map(({ offset }) => offset)).toEqual([0, 0]);
});

test('a page that is behind gets one merged batch, and a relisting in place of thousands of rows', () => {
  const { core, page } = testRecorder();
  const slow = Object.assign(page(), { behind: true });
  for (let id = 0; id < 5000; id++) {
    core.feed.publish({ type: 'exchange', summary: { id } });
    core.feed.stale('state');
  }
  nextFrame();
  expect(slow.patches).toEqual([]);
  slow.behind = false;
  nextFrame();
  expect(slow.seqs).toEqual([0]);
  expect(slow.patches.length).toBeLessThanOrEqual(1001);
  expect(slow.patches.filter(({ type }) => type === 'stale').map(({ what }) => what)).toEqual(['state', 'exchanges']);
});

test('watching an exchange that does not exist gives no blocks', () => {
  const watcher = testRecorder().page();
  watcher.watch(404);
  nextFrame();
  expect(watcher.patches).toEqual([{ type: 'blocks', id: 404, blocks: [], count: 0, frameCount: 0 }]);
});

test('a row is sent again only when it has changed', () => {
  const { begin, page, core } = testRecorder();
  const { patches } = page();
  const exchange = begin().head();
  const rowsAfter = (delta) => {
    patches.length = 0;
    exchange.send(chatEvent(delta));
    core.intake.save();
    nextFrame();
    return patches.filter(({ type }) => type === 'exchange').length;
  };
  const call = { index: 0, id: 'call_1', function: { name: 'read', arguments: '' } };
  const deltas = [{ content: 'word '.repeat(50) }, { content: 'more' }, { tool_calls: [call] }];
  expect(deltas.map(rowsAfter)).toEqual([1, 0, 1]);
});
