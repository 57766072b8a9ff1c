import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import OpenAI from 'openai';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../e2e/support/midstream';
import { chatStream, modelServer } from '../../e2e/support/model-server';
import { ask, captureWith, exported } from '../fixtures/testing/captures';
import { recordOrReplay, startReplay } from '../index';

const KEY = 'my-own-key-7f3a9c1d';

beforeEach(() => {
  vi.stubEnv('CI', '');
  vi.stubEnv('MIDSTREAM_RECORD', '');
  return vi.unstubAllEnvs;
});

const said = (client, text) => new OpenAI({ apiKey: KEY, ...client }).chat.completions.stream(ask(text)).finalContent();

async function setUp(answer = (question) => `Re: ${question}`) {
  const real = await modelServer(async (body) =>
    chatStream({ content: await answer(JSON.parse(body).messages[0].content) }),
  );
  onTestFinished(real.close);
  const file = join(scratch(), 'deep/a.midstream');
  const open = (options = {}) => recordOrReplay(file, { upstream: real.url, ...options });
  /** Asks each question, and swallows errors as a careless client would. */
  async function session(questions, options = {}) {
    const server = await open(options);
    const answers = [];
    for (const text of questions) answers.push(await said({ baseURL: `${server.url}/v1` }, text).catch(() => null));
    await server.close();
    return answers;
  }
  return { real, file, open, session, text: () => readFileSync(file, 'utf8') };
}

test('records the first time, and replays with the server gone', async () => {
  const { real, session, text } = await setUp();
  expect(await session(['A', `B ${KEY}`])).toEqual(['Re: A', `Re: B ${KEY}`]);
  expect(real.received[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(text()).not.toMatch(new RegExp(`${KEY}|stainless|user-agent|timing|127.0.0.1:`, 'i'));
  real.close();
  expect(await session([`B ${KEY}`, 'A'])).toEqual([expect.stringContaining('Re: B REDACTED'), 'Re: A']);
});

test('a miss fails although the client swallows it, and names the fixture and the difference', async () => {
  const { real, file, session } = await setUp();
  await session(['Due 2026-01-01']);
  const failure = await session(['Due 2026-01-02']).catch(({ message }) => message);
  expect(failure).toContain(file);
  expect(failure).toContain('recorded "Due 2026-01-01", received "Due 2026-01-02"');
  expect(real.received).toHaveLength(1);
  expect(await session(['Other'], { failOn: 'nothing' })).toEqual([null]);
});

test('an unused exchange fails on request', async () => {
  const { session } = await setUp();
  await session(['A', 'B']);
  await session(['A']);
  await expect(session(['A'], { failOn: 'unused' })).rejects.toThrow('No request asked for exchange 2 of');
});

test('new adds what missed, and all starts afresh', async () => {
  const { real, session, text } = await setUp();
  await session(['A']);
  const before = JSON.parse(text()).exchanges[0];
  expect(await session(['A', 'B'], { record: 'new' })).toEqual(['Re: A', 'Re: B']);
  expect([real.received.length, JSON.parse(text()).exchanges[0]]).toEqual([2, before]);
  vi.stubEnv('MIDSTREAM_RECORD', 'all');
  await session(['B']);
  expect([real.received.length, JSON.parse(text()).exchanges.length]).toEqual([3, 1]);
});

test('recording again changes only what the server answered differently', async () => {
  let second = 'Two';
  const { open, text } = await setUp((question) => (question === 'B' ? second : 'One'));
  async function record(questions) {
    const server = await open({ record: 'all' });
    const client = new OpenAI({ apiKey: KEY, baseURL: `${server.url}/v1` });
    for (const question of questions)
      await client.chat.completions.stream({ ...ask(question), user: `${Math.random()}` }).done();
    await server.close();
    return text().split('\n');
  }
  const first = await record(['A', 'B']);
  expect(await record(['B', 'A'])).toEqual(first);
  second = 'Deux';
  expect((await record(['A', 'B'])).filter((line, at) => line !== first[at])).toEqual([
    expect.stringContaining('\\"Deux\\"'),
    expect.stringContaining('"text": "Deux"'),
  ]);
});

test('equal requests each reach the server, and replay in that order', async () => {
  let count = 0;
  const { session } = await setUp(() => `${++count}`);
  expect([await session(['A', 'A']), await session(['A', 'A'])]).toEqual([
    ['1', '2'],
    ['1', '2'],
  ]);
});

test('in CI nothing is recorded, unless the mode says so', async () => {
  const { real, file, session } = await setUp();
  vi.stubEnv('CI', 'true');
  await expect(session(['A'])).rejects.toThrow(`There is no fixture ${file}, and CI is set`);
  expect(real.received).toEqual([]);
  expect(await session(['A'], { record: 'once' })).toEqual(['Re: A']);
});

test('fetch records from the server that the SDK names, and replays it', async () => {
  const { real, file } = await setUp();
  for (const recording of [true, false]) {
    const server = await recordOrReplay(file);
    expect([server.recording, await said({ baseURL: `${real.url}/v1`, fetch: server.fetch }, 'A')]).toEqual([
      recording,
      'Re: A',
    ]);
    await server.close();
    real.close();
  }
  expect(Object.keys(real.received[0].headers).join()).not.toContain('midstream');
});

test('a reply streams while it is recorded, and is kept whole when the client leaves early', async () => {
  const [first, ...rest] = chatStream({ content: 'a' }, { content: 'b' });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const real = await modelServer(async function* () {
    yield first;
    await released;
    yield* rest;
  });
  onTestFinished(real.close);
  const file = join(scratch(), 'a.midstream');
  const server = await recordOrReplay(file, { upstream: real.url });
  const reader = (await server.fetch('/v1/chat/completions', { method: 'POST', body: '{}' })).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe(first);
  await reader.cancel();
  release();
  await server.close();
  expect(JSON.parse(readFileSync(file, 'utf8')).exchanges[0].expected.blocks[0].text).toBe('ab');
});

test('nothing is saved when the server cannot be reached, the test failed, or nothing was asked', async () => {
  const { real, file, open, session } = await setUp();
  const server = await open();
  await said({ baseURL: `${server.url}/v1` }, 'A');
  await server.discard();
  await session([]);
  real.close();
  await expect(session(['A'])).rejects.toThrow(/did not answer POST \/v1\/chat\/completions/);
  expect(existsSync(file)).toBe(false);
});

test('a page from elsewhere cannot reach the real server', async () => {
  const { real, open } = await setUp();
  const server = await open({ failOn: 'nothing' });
  const init = { method: 'POST', body: JSON.stringify(ask('A')), headers: { origin: 'https://example.com' } };
  expect([(await fetch(`${server.url}/v1/chat/completions`, init)).status, real.received]).toEqual([404, []]);
  await server.close();
});

test('a file of another format is never recorded into', async () => {
  const file = join(scratch(), 'a.yaml');
  writeFileSync(file, await exported([captureWith()], 'vcrpy'));
  await expect(recordOrReplay(file, { record: 'all' })).rejects.toThrow('which is only replayed');
});

test('a folder is replayed whole', async () => {
  const folder = scratch();
  for (const name of ['A', 'B'])
    writeFileSync(
      join(folder, `${name}.midstream`),
      await exported([captureWith({ request: ask(name) })], 'midstream'),
    );
  writeFileSync(join(folder, 'notes.json'), '{}');
  const server = await startReplay(folder);
  onTestFinished(server.close);
  expect(await said({ baseURL: `${server.url}/v1` }, 'B')).toBe('Hello');
  expect(server.unused()).toEqual([`exchange 1 of ${join(folder, 'A.midstream')}`]);
});

test('a key that a prompt shows before its first use is not in the fixture, which still replays', async () => {
  const { open, text } = await setUp();
  const later = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';
  async function run() {
    const server = await open();
    await said({ baseURL: `${server.url}/v1` }, `Try ${later} with password=hunter2hunter2`);
    await said({ baseURL: `${server.url}/v1`, apiKey: later }, 'Hi');
    await server.close();
  }
  await run();
  expect(text()).not.toContain(later);
  expect(text()).toMatch(/Try REDACTED_KEY_\w+ with password=REDACTED_PASSWORD_1"/);
  await run();
});
