import { expect, it } from 'vitest';
import { FloodGauge } from './flood';

it('takes 10,000 chunks a second for a flood, but not 2,000, and sees it ebb', () => {
  const gauge = new FloodGauge();
  let now = performance.now();
  const verdicts = (count, pauseMs) =>
    Array.from({ length: count }, () => {
      now += pauseMs;
      return gauge.count(1, now);
    });
  expect(verdicts(500, 0.5)).not.toContain(true);
  expect(verdicts(1000, 0.1).slice(200)).not.toContain(false);
  expect(verdicts(10, 10).slice(1)).not.toContain(true);
});
