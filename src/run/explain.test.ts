import { expect, it } from 'vitest';
import { explainSilence } from './explain';

const quiet = { command: 'agent', env: {}, ca: 'ca.pem', connections: [], plainExchanges: 0, isGo: false };

it('names the flag that would read a tunnelled host', () => {
  const connections = [{ kind: 'tunnelled', host: 'llm.example:443' }];
  expect(explainSilence({ ...quiet, connections })).toEqual([expect.stringContaining('--intercept llm.example.')]);
});

it('says so when the program never used the proxy', () => {
  expect(explainSilence(quiet)).toEqual([expect.stringContaining('No connection reached the proxy')]);
});
