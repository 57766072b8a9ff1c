import { expect, it } from 'vitest';
import { HarmonySplitter } from './harmony-splitter';
import { LeakSplitter } from './leak-splitter';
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

it.each([
  ['an opening tag', () => new ThinkSplitter(THINK_TAGS, false), '<think>', 'reasoning', ''],
  ['the start of a header', () => new HarmonySplitter(), '<|channel|>', 'text', '<|channel|>'],
  ['what may begin a list of calls', () => new LeakSplitter(new Map(), String), '[ ', 'text', '[ '],
])('an endless run of white space behind %s is not held', (_, create, start, kind, kept) => {
  const splitter = create();
  const run = ' '.repeat(2000);
  expect(splitter.push(start)).toEqual([]);
  expect(splitter.push(run).filter(({ text }) => text)).toEqual([{ kind, text: kept + run }]);
});
