import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { ask, captureWith, exported } from '../../src/fixtures/testing/captures';
import { launch, midstream, scratch } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const env = { ...process.env, CI: '', MIDSTREAM_RECORD: '' };
const RANDOM = 'Zq8vK3mN7pR2xT5wB9cD';

async function setUp() {
  const real = await modelServer((body) =>
    body ? chatStream({ content: `Re: ${JSON.parse(body).messages[0].content}` }) : ['Up'],
  );
  onTestFinished(real.close);
  const file = join(scratch(), 'a.midstream');
  const count = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).exchanges.length : 0);
  return { real, file, count };
}

describe('replay', () => {
  async function session(args, questions) {
    const replay = await launch(['replay', ...args], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    const statuses = [];
    for (const text of questions) statuses.push((await post(`${replay.url}/v1/chat/completions`, ask(text))).status);
    return [...statuses, await replay.stop()];
  }

  test('records in each mode, and has written the file when SIGTERM has ended it', async () => {
    const { real, file, count } = await setUp();
    const inMode = async (mode, ...questions) => [
      ...(await session([file, '--upstream', real.url, '--record', mode], questions)),
      real.received.splice(0).length,
      count(),
    ];
    expect(await inMode('once', 'A')).toEqual([200, 0, 1, 1]);
    expect(await inMode('once', 'A', 'B')).toEqual([200, 404, 0, 0, 1]);
    expect(await inMode('new', 'A', 'B')).toEqual([200, 200, 0, 1, 2]);
    expect(await inMode('none', 'B', 'C')).toEqual([200, 404, 0, 0, 2]);
    expect(await inMode('all', 'A')).toEqual([200, 0, 1, 1]);
    expect(await session([file, '--fail-on', 'miss'], ['B'])).toEqual([404, 1]);
  });

  test.each([
    '/openai/v1?api-version=preview',
    '/api/v4/chat/completions',
    `/${RANDOM}/v4/chat/completions?key=${RANDOM}`,
  ])('replays what it recorded from an upstream at %s', async (base) => {
    const { real, file } = await setUp();
    expect(await session([file, '--upstream', real.url.replace('//', '//me:100%sure@') + base], ['A'])).toEqual([
      200, 0,
    ]);
    expect(await session([file], ['A', 'B'])).toEqual([200, 404, 0]);
    expect(readFileSync(file, 'utf8')).not.toMatch(new RegExp(`${RANDOM}|sure`));
  });

  test('names a server that does not answer without the key in its path', async () => {
    const dead = createServer(({ socket }) => socket.destroy()).listen(0, '127.0.0.1');
    await once(dead, 'listening');
    onTestFinished(() => dead.close());
    const upstream = `http://127.0.0.1:${dead.address().port}/${RANDOM}/v1`;
    const replay = await launch(['replay', join(scratch(), 'a.midstream'), '--upstream', upstream], { env });
    const answer = await fetch(`${replay.url}/v1/models`);
    expect(await answer.text()).toContain('did not answer GET /REDACTED/v1/models');
    await replay.stop();
  });

  test('keeps out a secret that a request names and a reply repeats, also when it records again', async () => {
    const real = await modelServer(() => chatStream({ content: `It is ${RANDOM}.` }));
    onTestFinished(real.close);
    const file = join(scratch(), 'a.midstream');
    for (const mode of ['once', 'all']) {
      await session([file, '--upstream', real.url, '--record', mode], ['Which?', `DB_PASS=${RANDOM}`]);
      expect(readFileSync(file, 'utf8')).not.toContain(RANDOM);
    }
  });

  test('keeps what it recorded when it is killed', async () => {
    const { real, file, count } = await setUp();
    const replay = await launch(['replay', file, '--upstream', real.url], { env });
    await post(`${replay.url}/v1/chat/completions`, ask('A'));
    await expect.poll(count).toBe(1);
    await replay.stop('SIGKILL');
  });

  test('takes several files or a folder, and a way to match', async () => {
    const folder = scratch();
    const files = ['On 2026-01-01', 'B'].map((text, at) => [join(folder, `${at}.midstream`), ask(text)]);
    for (const [path, request] of files) writeFileSync(path, await exported([captureWith({ request })], 'midstream'));
    expect(await session([folder], ['B', 'On 2026-01-01', 'On 2026-01-02'])).toEqual([200, 200, 404, 0]);
    expect(await session([...files.map(([path]) => path), '--match', 'loose'], ['B', 'On 2026-01-02'])).toEqual([
      200, 200, 0,
    ]);
    expect((await midstream(['replay', folder, '--upstream', '127.0.0.1:1', '--record', 'new'])).code).toBe(2);
  });
});

describe('run --fixture', () => {
  /** A client that swallows every error. */
  const CLIENT = `
    const [base, content, other] = process.argv.slice(1);
    const body = JSON.stringify({ model: 'm', stream: true, messages: [{ role: 'user', content }] });
    const show = (...request) => fetch(...request).then((reply) => reply.text()).then(console.log, () => {});
    show((base || process.env.OPENAI_BASE_URL) + '/chat/completions', { method: 'POST', body }).then(() => other && show(other));`;
  const run = (flags, ...args) => midstream(['run', ...flags, '--', process.execPath, '-e', CLIENT, ...args], { env });

  test('records, replays with the server gone, and fails on a miss that the command swallowed', async () => {
    const { real, file } = await setUp();
    const flags = ['--fixture', file, '--upstream', real.url];
    expect(await run(flags, '', 'A')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('recorded 1 exchange'),
    });
    real.close();
    expect(await run(flags, '', 'A')).toMatchObject({ code: 0, stdout: expect.stringContaining('Re: A') });
    const { code, stderr } = await run(flags, '', 'B');
    expect([code, stderr]).toEqual([1, expect.stringContaining(`exchange 1 of ${file}`)]);
  });

  test("catches an address in the program's code, under TLS too, and passes other traffic on", async () => {
    const { real, file, count } = await setUp();
    const first = await run(['--fixture', file], `${real.url}/v1`, 'A', `${real.url}/health`);
    expect([first.stdout, count()]).toEqual([expect.stringMatching(/Re: A[\s\S]*Up/), 1]);
    const secure = await run(
      ['--fixture', file, '--intercept', 'localhost'],
      `https://localhost:${new URL(real.url).port}/v1`,
      'A',
    );
    expect([secure.code, secure.stdout, real.received.length]).toEqual([0, expect.stringContaining('Re: A'), 2]);
  });

  test("passes a WebSocket on, unless it is a model's", async () => {
    const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) =>
      socket.on('message', (text) => socket.send(`Re: ${text}`)),
    );
    await once(sockets, 'listening');
    onTestFinished(() => sockets.close());
    const client = `
      const { WebSocket, ProxyAgent } = require('undici');
      const talk = (path) => new Promise((done) => {
        const socket = new WebSocket('ws://127.0.0.1:${sockets.address().port}' + path, { dispatcher: new ProxyAgent(process.env.HTTP_PROXY) });
        socket.onopen = () => socket.send('Hi');
        socket.onmessage = socket.onerror = ({ data }) => done(data ?? 'refused');
      });
      Promise.all(['/devtools', '/v1/responses'].map(talk)).then((all) => { console.log(all.join()); process.exit(); });`;
    const flags = ['--fixture', join(scratch(), 'a.midstream')];
    const { stdout } = await midstream(['run', ...flags, '--', process.execPath, '-e', client], { env });
    expect(stdout.trim()).toBe('Re: Hi,refused');
  });

  test('saves nothing from a command that failed, and gives its exit code', async () => {
    const { real, file, count } = await setUp();
    const failing = `process.exitCode = 3; ${CLIENT}`;
    const { code, stderr } = await midstream(
      ['run', '--fixture', file, '--', process.execPath, '-e', failing, `${real.url}/v1`, 'A'],
      { env },
    );
    expect([code, count(), stderr]).toEqual([3, 0, expect.stringContaining('not saved')]);
  });

  test('with --torture names the variations on which the command fails', async () => {
    const file = join(scratch(), 'a.midstream');
    writeFileSync(file, await exported([captureWith()], 'midstream'));
    const listed = (await midstream(['replay', file, '--variations', '--json'])).stdout.match(/(?<="name":")[^"]+/g);
    const skipped = listed
      .filter((name) => name !== 'crlf' && name !== 'one-chunk')
      .flatMap((name) => ['--skip', name]);
    const careless = `fetch(process.env.MIDSTREAM_URL + '/v1/chat/completions', { method: 'POST', body: process.argv[1] })
      .then((reply) => reply.text()).then((text) => process.exit(text.split('\\n\\n').length > 2 ? 0 : 1))`;
    const command = [process.execPath, '-e', careless, JSON.stringify(ask('Hi'))];
    const { code, stderr } = await midstream(['run', '--fixture', file, '--torture', ...skipped, '--', ...command], {
      env,
    });
    expect([code, stderr.match(/\d of \d variations failed|failed \S+:/g)]).toEqual([
      1,
      ['1 of 2 variations failed', 'failed crlf:'],
    ]);
  });

  test('refuses options that would do nothing', async () => {
    for (const flags of [
      ['--record', 'all'],
      ['--fixture', 'a.midstream', '--profile', 'ollama'],
    ])
      expect((await run(flags)).code).toBe(2);
  });
});
