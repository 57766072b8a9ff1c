import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { remoteService } from '../../src/service/service';
import { openStore } from '../../src/store/open';
import { BIN, commandsIn, preloading, readyLine, scratch, serve } from '../support/midstream';
import { chatChunk, chatStream, modelServer, post } from '../support/model-server';

const onPosix = test.skipIf(process.platform === 'win32');
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });
const asking = (content) => ({ model: 'm', stream: true, messages: [{ role: 'user', content }] });
const ask = (proxy, content) => post(`${proxy}/v1/chat/completions`, asking(content));
const listed = async (service) => (await service.listExchanges({})).exchanges;
const noticeIds = async (service) => (await service.getState()).notices.map(({ id }) => id);

/** Answers at once, except that a reply to `hold` stops after its first event until `release`. */
async function upstream() {
  let release: (value?: unknown) => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const server = await modelServer(async function* (body) {
    if (body.includes('"hold"')) {
      yield chatChunk({ role: 'assistant', content: 'So far' });
      await released;
    }
    yield* chatStream({ content: 'Done' });
  });
  onTestFinished(server.close);
  return { url: server.url, release };
}

async function started(options) {
  const engine = await serve(options);
  onTestFinished(() => engine.stop());
  return engine;
}

async function withFaultyRecorder(url, flags = []) {
  const faultFile = join(scratch(), 'fault');
  const env = { ...preloading('recorder-faults.cjs'), RECORDER_FAULT: faultFile };
  return { ...(await started({ upstream: url, env, flags })), faultFile };
}

/** Starts a reply that stays open, and gives the recorder time to save its first event. */
async function holdOne({ proxy, service }) {
  const reply = ask(proxy, 'hold').catch(() => null);
  await eventually(async () => expect((await listed(service)).at(-1)).toMatchObject({ answered: 'So far' }));
  await sleep(1000);
  await service.getState();
  return { reply };
}

onPosix.each(['SIGKILL', 'SIGTERM'])(
  'after %s, an open exchange is interrupted with what had arrived',
  async (signal) => {
    const { url } = await upstream();
    const engine = await started({ upstream: url });
    await ask(engine.proxy, 'first');
    await holdOne(engine);
    expect(await engine.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
    expect(await engine.json('show', '1', '2')).toMatchObject([
      { outcome: 'complete', blocks: [{ text: 'Done' }] },
      { outcome: 'interrupted', blocks: [{ text: 'So far' }] },
    ]);
    const next = await started({ upstream: url, dataDir: engine.dataDir });
    await ask(next.proxy, 'again');
    expect((await next.json('list')).map(({ session }) => session)).toEqual([1, 1, 2]);
  },
);

test('a crashed recorder is replaced at the same address, while a stream goes on', async () => {
  const { url, release } = await upstream();
  const engine = await withFaultyRecorder(url);
  await ask(engine.proxy, 'first');
  const { reply } = await holdOne(engine);
  writeFileSync(engine.faultFile, 'crash');
  await eventually(async () => expect(await noticeIds(engine.service)).toEqual(['recorder-restarted']));
  release();
  expect((await reply).text).toContain('[DONE]');
  await ask(engine.proxy, 'after');
  expect(await listed(engine.service)).toMatchObject([
    { outcome: 'complete', session: 1 },
    { outcome: 'interrupted', answered: 'So far' },
    { outcome: 'complete', asked: 'after', session: 1 },
  ]);
});

test("a dead proxy is replaced on the same ports, a run's too, and says so", async () => {
  const engine = await withFaultyRecorder((await upstream()).url);
  const run = await engine.service.openRun({ name: 'agent' });
  await holdOne(engine);
  writeFileSync(engine.faultFile, 'end the proxy');
  await eventually(async () => expect(await noticeIds(engine.service)).toEqual(['proxy-restarted']));
  for (const proxy of [engine.proxy, run.proxy]) expect((await ask(proxy, 'after')).text).toContain('[DONE]');
  const [cut, plain, ofRun] = await engine.json('show', '1', '2', '3');
  expect([cut.outcome, plain.outcome, plain.session]).toEqual(['interrupted', 'complete', cut.session]);
  expect(ofRun.session).toBe(run.session.id);
});

test('a CA that has gone is replaced, and says so', async () => {
  const first = await started({});
  await first.stop();
  for (const name of ['ca.pem', 'ca-key.pem']) rmSync(join(first.dataDir, name));
  expect(await noticeIds((await started({ dataDir: first.dataDir })).service)).toEqual(['ca-replaced']);
});

test('traffic passes a stalled recorder, and is recorded when it wakes', async () => {
  const engine = await withFaultyRecorder((await upstream()).url);
  writeFileSync(engine.faultFile, 'stall');
  await eventually(() => expect(readFileSync(engine.faultFile, 'utf8')).toBe('stalled'));
  expect((await ask(engine.proxy, 'meanwhile')).text).toContain('[DONE]');
  rmSync(engine.faultFile);
  expect(await listed(engine.service)).toMatchObject([{ asked: 'meanwhile', answered: 'Done' }]);
});

test('a request that names a stored response is answered while the recorder stalls', async () => {
  const engine = await withFaultyRecorder((await upstream()).url, ['--upstream-api', 'chat']);
  writeFileSync(engine.faultFile, 'stall');
  await eventually(() => expect(readFileSync(engine.faultFile, 'utf8')).toBe('stalled'));
  const body = { model: 'm', input: 'Go on', previous_response_id: 'resp_earlier' };
  expect((await post(`${engine.proxy}/v1/responses`, body)).text).toContain('previous_response_not_found');
  rmSync(engine.faultFile);
  expect(await engine.service.getExchange({ id: 1 })).toMatchObject({ notes: [{ kind: 'recall-missed' }] });
});

onPosix('the recorder exits by itself, since terminating it inside SQLite would abort the process', async () => {
  const engine = await withFaultyRecorder((await upstream()).url);
  await ask(engine.proxy, 'first');
  expect(await engine.stop()).toBe(0);
  expect(existsSync(`${engine.faultFile}.exited`)).toBe(true);
});

onPosix('SIGTERM waits for a recorder that is far behind', async () => {
  const engine = await withFaultyRecorder((await upstream()).url);
  writeFileSync(engine.faultFile, 'stall');
  await eventually(() => expect(readFileSync(engine.faultFile, 'utf8')).toBe('stalled'));
  for (const content of ['posted', 'queued']) {
    await ask(engine.proxy, content);
    await sleep(100);
  }
  const stopped = engine.stop();
  await sleep(12_000);
  rmSync(engine.faultFile);
  expect(await stopped).toBe(0);
  expect(await engine.json('list')).toMatchObject([{ outcome: 'complete' }, { outcome: 'complete' }]);
});

onPosix('when the store cannot grow, traffic goes on, the window is told, and the record so far stays', async () => {
  const { dataDir, json } = commandsIn();
  const args = [BIN, 'serve', '--json', '--port', '0', '--upstream', (await upstream()).url, '--data-dir', dataDir];
  const child = spawn('sh', ['-c', 'ulimit -f 4000 && exec "$@"', 'sh', process.execPath, ...args]);
  const { proxy, ui } = await readyLine(child);
  await ask(proxy, 'first');
  for (let count = 0; count < 4; count++) {
    expect((await ask(proxy, randomBytes(2e6).toString('base64'))).text).toContain('[DONE]');
  }
  await eventually(async () => expect(await noticeIds(remoteService(ui))).toEqual(['store-failed']));
  child.kill();
  expect((await once(child, 'exit'))[0]).toBe(0);
  expect(await json('show', '1')).toMatchObject([{ blocks: [{ text: 'Done' }] }]);
});

test('500 streams that are open at once are all recorded', async () => {
  const { url, release } = await upstream();
  const { proxy, service } = await started({ upstream: url });
  const replies = Array.from({ length: 500 }, () => ask(proxy, 'hold'));
  await eventually(async () => expect((await service.getState()).openExchanges).toBe(500));
  release();
  await Promise.all(replies);
  expect((await listed(service)).map(({ answered }) => answered)).toEqual(Array(500).fill('So farDone'));
});

test('a damaged store is set aside, and recording starts afresh', async () => {
  const dataDir = scratch();
  writeFileSync(join(dataDir, 'captures.db'), 'not a store, '.repeat(100));
  const { proxy, service } = await started({ upstream: (await upstream()).url, dataDir });
  await ask(proxy, 'first');
  const aside = readdirSync(dataDir).find((name) => name.includes('damaged'));
  expect(readFileSync(join(dataDir, aside), 'utf8')).toBe('not a store, '.repeat(100));
  expect((await service.getState()).notices).toMatchObject([{ message: expect.stringContaining(aside) }]);
  expect(await listed(service)).toHaveLength(1);
});

onPosix('so is one that is damaged while the engine runs', async () => {
  const { url } = await upstream();
  const first = await started({ upstream: url });
  await ask(first.proxy, 'first');
  await first.stop();
  const { proxy, service, dataDir } = await started({ upstream: url, dataDir: first.dataDir });
  // A write by another connection makes the engine drop the pages that it has cached.
  const { db } = openStore(dataDir);
  db.exec("UPDATE sessions SET note = 'touched'");
  const [page] = db.column("SELECT rootpage FROM sqlite_schema WHERE name = 'segments'");
  db.close();
  const path = join(dataDir, 'captures.db');
  writeFileSync(path, readFileSync(path).fill(0xa5, (page - 1) * 4096, page * 4096), { flag: 'r+' });

  expect((await ask(proxy, 'meets the damage')).text).toContain('[DONE]');
  await eventually(async () => expect(await noticeIds(service)).toEqual(['store-damaged']));
  await ask(proxy, 'after');
  expect((await listed(service)).at(-1)).toMatchObject({ asked: 'after' });
  expect(readdirSync(dataDir).filter((name) => /damaged.*Z$/.test(name))).toHaveLength(1);
});

test('a second instance, a taken port and an unknown rule each get a message, and the first goes on', async () => {
  const first = await started({ upstream: (await upstream()).url });
  const [port, uiPort] = [first.proxy, first.ui].map((url) => new URL(url).port);
  const other = commandsIn();
  const refusals = [
    [await first.run('serve', '--port', '0'), `already running on ${first.dataDir}`],
    [await other.run('serve', '--port', port), port],
    [await other.run('serve', '--port', '0', '--ui-port', uiPort), '--ui-port'],
    [await other.run('serve', '--port', '0', '--rule', 'split-think-tag'), 'split-think-tags'],
  ];
  for (const [{ code, stderr }, message] of refusals) {
    expect(code).not.toBe(0);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  await ask(first.proxy, 'first');
  expect(await first.json('list')).toHaveLength(1);
});

test("the page's API answers directly, and not through the proxy", async () => {
  const { proxy, ui } = await started({});
  const { origin, searchParams } = new URL(ui);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  expect((await post(`${origin}/api/getState`, {}, headers)).status).toBe(200);
  const [proxied] = await once(
    request(proxy, { method: 'POST', path: `${origin}/api/getState`, headers }).end(),
    'response',
  );
  expect(proxied.resume().statusCode).toBe(403);
});

onPosix("every data file is the user's alone, and no key is kept", async () => {
  const { proxy, service, dataDir } = await started({ upstream: (await upstream()).url });
  await post(`${proxy}/v1/chat/completions?key=secret-in-query`, asking('first'), {
    authorization: 'Bearer secret-in-header',
  });
  await service.updateSettings({ intercept: ['example.test'] });
  expect(JSON.stringify(await service.getExchange({ id: 1 }))).not.toContain('secret-in');
  const files = readdirSync(dataDir, { recursive: true }).filter((name) => statSync(join(dataDir, name)).isFile());
  expect(files).toEqual(expect.arrayContaining(['captures.db-wal', 'engine.json', 'settings.json']));
  for (const name of files) {
    expect([name, statSync(join(dataDir, name)).mode & 0o077]).toEqual([name, 0]);
    expect(readFileSync(join(dataDir, name)).includes('secret-in')).toBe(false);
  }
});

test('options are not remembered, toggles are, and an idle start leaves no session', async () => {
  const engine = await started({ flags: ['--rule', 'split-think-tags'] });
  const enabled = async () => (await engine.json('rules')).filter((rule) => rule.enabled).map(({ id }) => id);
  await engine.json('rules', 'enable', 'index-thoughts');
  expect((await enabled()).sort()).toEqual(['index-thoughts', 'split-think-tags']);
  await engine.service.newSession({});
  await engine.stop();
  expect(await enabled()).toEqual(['index-thoughts']);
  expect(await engine.json('sessions')).toEqual([]);
});
