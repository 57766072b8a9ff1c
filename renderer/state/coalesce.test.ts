import { expect, test } from 'vitest';
import { coalesce } from './coalesce';

test('calls made during a run share one further run, which they wait for', async () => {
  let value = 0;
  const seen = [];
  const refresh = coalesce(async () => {
    const read = value;
    await Promise.resolve();
    seen.push(read);
  });
  refresh();
  value = 1;
  refresh();
  value = 2;
  await refresh();
  expect(seen).toEqual([0, 2]);
});
