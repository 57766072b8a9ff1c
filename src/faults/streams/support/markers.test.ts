import { expect, it } from 'vitest';
import { HarmonySplitter } from './harmony-splitter';
import { THINK_TAGS, ThinkSplitter } from './think-splitter';

it.each([
  ['think tags', () => new ThinkSplitter(THINK_TAGS, false)],
  ['channels', () => new HarmonySplitter()],
])('the reader of %s waits through a little white space, and lets an endless run pass', (_, create) => {
  const splitter = create();
  expect(splitter.push('\n\n')).toEqual([]);
  expect(splitter.push(' '.repeat(2000))).toEqual([{ kind: 'text', text: `\n\n${' '.repeat(2000)}` }]);
  expect(splitter.isOver).toBe(true);
});
