import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { call } from '../../src/proxy/testing/clients';
import { listen, privateCertificate, startServer } from '../../src/proxy/testing/servers';
import { preloading, serve } from '../support/midstream';

const MIB = 2 ** 20;
const PYTHON = process.env.MIDSTREAM_PYTHON ?? 'python3';
const run = promisify(execFile);
const prints = (command, args, pattern) => pattern.test(String(spawnSync(command, args).stdout));
const ask = (content) => JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });

async function engineFor(options) {
  const engine = await serve(options);
  onTestFinished(() => engine.stop());
  return engine;
}

async function tlsEngine() {
  const certificate = await privateCertificate();
  const server = await startServer(undefined, certificate);
  const engine = await engineFor({ flags: ['--upstream-ca', certificate.caPath] });
  return { server, engine, env: { PATH: process.env.PATH, https_proxy: engine.proxy } };
}

it.runIf(prints('curl', ['--version'], /\bHTTP2\b/))('decrypts HTTP/2 from curl', async () => {
  const { server, engine, env } = await tlsEngine();
  const args = ['-sS', '--http2', '--cacert', engine.ca, '-d', ask('hi'), '-w', ' %{http_version}', server.url];
  expect((await run('curl', args, { env })).stdout).toBe('ok 2');
  expect(await engine.json('list')).toMatchObject([{ status: 200, transport: 'h2' }]);
});

it.runIf(prints(PYTHON, ['--version'], /^Python 3/))("has certificates that pass Python's strict check", async () => {
  const { server, engine, env } = await tlsEngine();
  const script = `import ssl, sys, urllib.request
context = ssl.create_default_context(cafile=sys.argv[1])
context.verify_flags |= ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen(sys.argv[2], context=context).read().decode(), end='')`;
  expect((await run(PYTHON, ['-c', script, engine.ca, server.url], { env })).stdout).toBe('ok');
});

it('holds a request at a breakpoint, and resends it with the key that the store never saw', async () => {
  const server = await startServer();
  const { proxy, service } = await engineFor({ upstream: server.url });
  await service.updateSettings({ breakpoints: [{ id: 'b', enabled: true, url: '', body: 'first' }] });
  const answer = call(`${proxy}/v1/chat/completions`, { body: ask('first'), headers: { 'x-api-key': 'hush' } });
  const { key } = await vi.waitUntil(async () => (await service.getState()).held[0], 20_000);
  await service.releaseRequest({ key, how: { action: 'continue', body: ask('edited') } });
  await answer;
  const [original] = (await service.listExchanges({})).exchanges;

  const { id } = await service.resend({ id: original.id, body: ask('again') });

  expect(server.seen.map(({ body, headers }) => [String(body), headers['x-api-key']])).toEqual([
    [ask('edited'), 'hush'],
    [ask('again'), 'hush'],
  ]);
  const resent = await service.getExchange({ id });
  expect(resent).toMatchObject({ resendOf: original.id, outcome: 'complete' });
  expect(JSON.stringify(resent)).not.toContain('hush');
});

it.runIf(process.platform === 'linux')('passes 500 MB up and down with flat memory', { timeout: 180_000 }, async () => {
  const echo = await listen(createServer((incoming, response) => incoming.pipe(response)));
  const engine = await engineFor({ upstream: echo.url, env: preloading('collect-often.cjs') });
  const peak = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${engine.child.pid}/status`, 'utf8'))[1]) * 1024;
  await call(engine.proxy, { body: 'warm-up' });
  const before = peak();

  const upload = request(`${engine.proxy}/archive`, { method: 'PUT' });
  Readable.from(new Array(500).fill(Buffer.alloc(MIB, 1))).pipe(upload);
  const [response] = await once(upload, 'response');

  expect(await response.reduce((size, chunk) => size + chunk.length, 0)).toBe(500 * MIB);
  expect(peak() - before).toBeLessThan(150 * MIB);
  const detail = await engine.service.getExchange({ id: 2 });
  expect(detail).toMatchObject({
    outcome: 'complete',
    request: { missing: 496 * MIB },
    response: { missing: 496 * MIB },
  });
});
