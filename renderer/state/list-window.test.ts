import { expect, test } from 'vitest';
import { mergeWindow, spans, WINDOW_SIZE } from './list-window';

const run = (from, count) => Array.from({ length: count }, (_, at) => ({ id: from + at }));
const full = { exchanges: run(101, WINDOW_SIZE), hasEarlier: false, hasLater: false };

test('live traffic pushes the oldest out of a full window', () => {
  const next = mergeWindow(full, run(101 + WINDOW_SIZE, 5), 'newest');
  expect(next).toEqual({ exchanges: run(106, WINDOW_SIZE), hasEarlier: true, hasLater: false });
  expect([spans(next, 105), spans(next, 106), spans(next, 9999)]).toEqual([false, true, true]);
});

test('paging back drops the newest, and then live traffic stays out', () => {
  const next = mergeWindow(full, run(1, 100), 'oldest');
  expect(next).toEqual({ exchanges: run(1, WINDOW_SIZE), hasEarlier: false, hasLater: true });
  expect(spans(next, 9999)).toBe(false);
});

test('a summary replaces the one with its id', () => {
  const { exchanges } = mergeWindow(full, [{ id: 102, status: 200 }], 'newest');
  expect(exchanges.slice(0, 3)).toEqual([{ id: 101 }, { id: 102, status: 200 }, { id: 103 }]);
});
