import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { UserError } from '../model/errors';
import { scratchDir } from '../store/testing/store';
import { serviceAt } from './client';
import { startPageServer } from './server';

const TOKEN = 'right-token';
const BEARER = { authorization: `Bearer ${TOKEN}` };

async function start() {
  const root = scratchDir();
  const pageDir = join(root, 'page');
  mkdirSync(pageDir);
  writeFileSync(join(root, 'outside.js'), 'private');
  writeFileSync(join(pageDir, 'index.html'), '<p>page</p>');
  writeFileSync(join(pageDir, 'page.js'), 'script');
  const call = vi.fn(async (method, argument) => {
    if (method === 'refuse') throw new UserError('No.');
    if (method === 'fail') throw new Error('Broken.');
    return { method, argument };
  });
  const subscription = { watch: vi.fn(), close: vi.fn() };
  const feed = { subscribe: vi.fn(() => subscription) };
  const options = { port: 0, token: TOKEN, pageDir, call, feed, maxBodyBytes: 1000 };
  const { port, close } = await startPageServer(options);
  onTestFinished(close);

  async function send(method, path, headers = {}, body = '') {
    const [response] = await once(request({ host: '127.0.0.1', port, method, path, headers }).end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const live = (query, headers = {}) => new WebSocket(`ws://127.0.0.1:${port}/api/live${query}`, { headers });
  return { port, options, call, feed, subscription, send, live };
}

const FOREIGN = [
  ['a foreign Origin', { origin: 'http://site.test' }],
  ['an opaque Origin', { origin: 'null' }],
  ['the Origin of another local server', { origin: 'http://127.0.0.1:1' }],
  ['a foreign Host', { host: 'site.test' }],
  ['a Host that only begins like ours', { host: 'localhost.site.test' }],
  ['a foreign Host with its own Origin', { host: 'site.test', origin: 'http://site.test' }],
];

describe('the API', () => {
  test('answers a command, and its own page under either name', async () => {
    const { port, send } = await start();
    const pages = ['127.0.0.1', 'localhost'].map((name) => ({
      host: `${name}:${port}`,
      origin: `http://${name}:${port}`,
    }));
    for (const headers of [{}, ...pages]) {
      const { status, body } = await send('POST', '/api/echo', { ...BEARER, ...headers }, '{"id":1}');
      expect([status, JSON.parse(body)]).toEqual([200, { result: { method: 'echo', argument: { id: 1 } } }]);
    }
  });

  test.each([
    ['no token', {}, 401],
    ['a wrong token', { authorization: 'Bearer right-tokem' }, 401],
    ['the start of the token', { authorization: 'Bearer right' }, 401],
    ...FOREIGN.map(([name, headers]) => [name, { ...BEARER, ...headers }, 403]),
  ])('refuses %s', async (_, headers, status) => {
    const { send, call } = await start();
    expect((await send('POST', '/api/echo', headers)).status).toBe(status);
    expect(call).not.toHaveBeenCalled();
  });

  test('refuses other methods, proxy-style URLs, and bodies that are too large or no object', async () => {
    const { port, send, call } = await start();
    const large = JSON.stringify({ text: 'x'.repeat(1000) });
    const answers = [
      await send('GET', '/api/echo', BEARER),
      await send('POST', `http://127.0.0.1:${port}/api/echo`, BEARER),
      await send('POST', '/api/echo', BEARER, large),
      await send('POST', '/api/echo', { ...BEARER, 'transfer-encoding': 'chunked' }, large),
      await send('POST', '/api/echo', BEARER, '{"id"'),
      await send('POST', '/api/echo', BEARER, '[1]'),
    ];
    expect(answers.map(({ status }) => status)).toEqual([405, 403, 413, 413, 400, 400]);
    expect(call).not.toHaveBeenCalled();
  });

  test("tells the user's mistakes from its own, and the client passes both on", async () => {
    const { port, send } = await start();
    expect(await send('POST', '/api/refuse', BEARER)).toMatchObject({
      status: 400,
      body: '{"error":{"name":"UserError","message":"No."}}',
    });
    expect((await send('POST', '/api/fail', BEARER)).status).toBe(500);
    const service = serviceAt(`http://127.0.0.1:${port}/?token=${TOKEN}`);
    await expect(service.refuse()).rejects.toThrow('No.');
    expect(await service.echo({ text: 'é' })).toEqual({ method: 'echo', argument: { text: 'é' } });
  });
});

describe('the page', () => {
  test('needs the token, and comes with a strict policy', async () => {
    const { send } = await start();
    for (const path of ['/', '/index.html', '/?token=old']) expect((await send('GET', path)).status).toBe(401);
    expect((await send('GET', `/?token=${TOKEN}`, { host: 'site.test' })).status).toBe(403);
    const { body, headers } = await send('GET', `/?token=${TOKEN}`);
    expect(body).toBe('<p>page</p>');
    expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';");
    expect(headers['referrer-policy']).toBe('no-referrer');
  });

  test('has its own files and no others', async () => {
    const { send } = await start();
    expect((await send('GET', '/page.js')).body).toBe('script');
    for (const path of ['/../outside.js', '/..%2foutside.js', '/..\\outside.js', '/missing.js']) {
      expect((await send('GET', path)).status).toBe(404);
    }
  });
});

describe('the live socket', () => {
  test('carries batches out and watches in, and lets go when the page leaves', async () => {
    const { port, live, feed, subscription } = await start();
    const socket = live(`?token=${TOKEN}`, { origin: `http://127.0.0.1:${port}` });
    await once(socket, 'open');
    feed.subscribe.mock.calls[0][0].send({ seq: 0, patches: [] });
    expect(String((await once(socket, 'message'))[0])).toBe('{"seq":0,"patches":[]}');
    for (const message of ['{"watch":7}', 'not JSON']) socket.send(message);
    socket.close();
    await expect.poll(() => subscription.close).toHaveBeenCalled();
    expect(subscription.watch.mock.calls).toEqual([[7], [null]]);
  });

  test.each([
    ['no token', '', {}, 401],
    ['a wrong token', '?token=wrong', {}, 401],
    ...FOREIGN.map(([name, headers]) => [name, `?token=${TOKEN}`, headers, 403]),
  ])('refuses %s', async (_, query, headers, status) => {
    const { live, feed } = await start();
    await expect(once(live(query, headers), 'open')).rejects.toThrow(String(status));
    expect(feed.subscribe).not.toHaveBeenCalled();
  });
});

test('a taken port is named, with the flag that changes it', async () => {
  const { port, options } = await start();
  await expect(startPageServer({ ...options, port })).rejects.toThrow(new RegExp(`Port ${port} is in use .*--ui-port`));
});
