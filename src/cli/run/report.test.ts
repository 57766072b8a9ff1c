import { expect, test } from 'vitest';
import { distinctFaults } from './report';

const call = (id, ...found) => ({
  id,
  findings: found.map(([kind, severity]) => ({ id: kind, severity, message: '', affects: '', place: null, fix: null })),
});

test('a summary keeps the latest of each kind, but no warning in place of an error', () => {
  const faults = distinctFaults([
    call(1, ['cache', 'warning'], ['stream', 'error']),
    call(2, ['cache', 'warning'], ['stream', 'warning'], ['remark', 'info']),
  ]);
  expect(faults.map(({ id, exchange }) => [id, exchange])).toEqual([
    ['stream', 1],
    ['cache', 2],
  ]);
});
