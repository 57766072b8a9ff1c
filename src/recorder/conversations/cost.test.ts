import { expect, it } from 'vitest';
import { costOf } from './cost';

const OPENAI = 'https://api.openai.com/v1/chat/completions';
const AT = Date.UTC(2025, 5, 1);
const MILLION = 1_000_000;

it('prices input, cached input and output at the list price', async () => {
  // GPT-4o: $2.50 a million in, $1.25 cached, $10 out.
  const usage = { input: 2 * MILLION, cacheRead: MILLION, output: MILLION };
  expect(await costOf('gpt-4o', OPENAI, usage, AT)).toBeCloseTo(13.75);
  expect(await costOf('gpt-4o', 'wss://api.openai.com/v1/responses', usage, AT)).toBeCloseTo(13.75);
});

it.each([
  ['a local server', 'gpt-4o', 'http://127.0.0.1:8080/v1/chat/completions', { input: 10 }],
  ['an unknown host', 'gpt-4o', 'https://gateway.example/v1/chat/completions', { input: 10 }],
  ['an unknown model', 'no-such-model', OPENAI, { input: 10 }],
  ['no usage', 'gpt-4o', OPENAI, {}],
  ['more cached tokens than input', 'gpt-4o', OPENAI, { input: 10, cacheRead: 20 }],
])('is blank for %s', async (_, model, url, usage) => {
  expect(await costOf(model, url, usage, AT)).toBeNull();
});
