import { expect, it } from 'vitest';
import { ticksTo, withoutPauses } from './scale';

it('gives round ticks within the range', () => {
  expect(ticksTo(930, 5)).toEqual([0, 200, 400, 600, 800]);
  expect(ticksTo(4, 4)).toEqual([0, 1, 2, 3, 4]);
  expect(ticksTo(0, 5)).toEqual([0]);
});

it('shortens long pauses and keeps short ones and overlaps', () => {
  const spans = [
    { startedAt: 5000, duration: 2000 },
    { startedAt: 6000, duration: 500 },
    { startedAt: 9000, duration: 1000 },
    { startedAt: 70_000, duration: null },
  ];
  const { starts, length } = withoutPauses(spans);
  expect(starts.map(({ at }) => at)).toEqual([0, 1000, 4000, 6000]);
  expect(starts.map(({ pause }) => pause)).toEqual([0, 0, 0, 60_000]);
  expect(length).toBe(6000);
});
