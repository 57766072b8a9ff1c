import { expect, test } from 'vitest';
import { formatBytes, formatCost, formatDuration } from './format';

test('rounding carries into the next unit', () => {
  expect([0.44, 999.4, 999.6, 59_990, 119_700].map(formatDuration)).toEqual([
    '0.4 ms',
    '999 ms',
    '1 s',
    '1 min 0 s',
    '2 min 0 s',
  ]);
  expect([0, 999, 999_700, 2_500_000_000_000].map(formatBytes)).toEqual(['0 B', '999 B', '1 MB', '2500 GB']);
});

test('a tiny cost is not shown as free', () => {
  expect([0, 0.00002, 0.0123, 12].map(formatCost)).toEqual(['$0.0000', '<$0.0001', '$0.0123', '$12.00']);
});
