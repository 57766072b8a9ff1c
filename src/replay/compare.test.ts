import { expect, test } from 'vitest';
import { KEY } from '../fixtures/testing/captures';
import { described, differences } from './compare';

test.each([
  [{ text: `${'a '.repeat(40)}${KEY} then` }, { text: `${'a '.repeat(40)}${KEY} now` }],
  [{ text: 'Hi' }, { text: `${'a '.repeat(40)}${KEY}` }],
  [{}, { server: { token: KEY } }],
  [{}, { api_key: KEY.slice(8) }],
])('a miss shows no piece of a key (%#)', (recorded, received) => {
  const [difference] = [...differences(recorded, received)].map(described);
  expect(difference.received).not.toBe(difference.recorded);
  expect(difference.received).toMatch(/REDACTED|_KEY_/);
  for (const piece of KEY.slice(8).match(/..../g)) expect(JSON.stringify(difference)).not.toContain(piece);
});
