import { expect, it, vi } from 'vitest';
import { Dialer } from './dialer';

it.each([
  ['10.20.30.40', true],
  ['11.0.0.1', false],
  ['fd00::7', true],
  ['2001:db8::7', false],
  ['models.example.test', true],
  ['example.org', false],
])('with ranges and names in NO_PROXY, %s is reached directly: %s', (host, direct) => {
  vi.stubEnv('no_proxy', '10.0.0.0/8, fd00::/8, 11.9.9.9/99, .example.test');
  const dialer = new Dialer({ proxy: new URL('http://proxy.test'), trust: () => undefined, ownPorts: new Map() });
  expect(dialer.proxyFor({ host, port: 80 }) === null).toBe(direct);
});
