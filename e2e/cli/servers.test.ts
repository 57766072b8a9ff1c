import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { commandsIn, midstream, scratch, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

let server;
let host;
let engine;
beforeEach(async () => {
  server = await modelServer(() => chatStream({ content: 'ACME-42' }));
  host = new URL(server.url).host;
});
afterEach(() => engine?.stop());

const REQUEST = { model: 'asked', stream: true, messages: [{ role: 'user', content: 'hi' }] };
const ask = (fields = {}) => post(`${engine.proxy}/v1/chat/completions`, { ...REQUEST, ...fields });
const lastBody = () => JSON.parse(server.received.at(-1).body);
const nowFor = async (cli, upstream) => (await cli.json('server', upstream))[0].now;
const saveSettings = ({ dataDir }, settings) => writeFileSync(join(dataDir, 'settings.json'), JSON.stringify(settings));

it('takes an upstream without a scheme, and gives the options to that server without remembering them', async () => {
  const flags = ['--upstream-api', 'chat', '--model', 'qwen', '--model', 'gpt-*=small', '--auto'];
  engine = await serve({ upstream: host.replace('127.0.0.1', 'localhost'), flags });
  expect((await ask()).status).toBe(200);
  expect(lastBody().model).toBe('qwen');
  await ask({ model: 'gpt-5' });
  expect(lastBody().model).toBe('small');
  expect(await nowFor(engine, host)).toMatchObject({ api: 'chat', auto: 'lossless' });
  expect(await nowFor(engine, 'api.example.com')).toMatchObject({ api: null, models: [], auto: 'lossless' });
  await engine.json('server', 'set', host, '--base-path', 'v1/');
  await engine.stop();
  expect(await nowFor(engine, host)).toMatchObject({
    api: null,
    models: [],
    auto: 'off',
    paths: [{ from: '', to: '/v1' }],
  });
});

it('gives --model to a saved upstream, above what is saved for it', async () => {
  const cli = commandsIn();
  saveSettings(cli, { upstream: host });
  await cli.json('server', 'set', host, '--model', 'saved');
  engine = await serve({ dataDir: cli.dataDir, flags: ['--model', 'flag'] });
  await ask();
  expect(lastBody().model).toBe('flag');
});

it.each([true, false])(
  "applies a run's --model to a host that it reaches through the proxy (joining: %s)",
  async (joins) => {
    const cli = commandsIn();
    await cli.json('server', 'set', host, '--model', 'saved');
    engine = joins ? await serve({ upstream: server.url, dataDir: cli.dataDir }) : undefined;
    const script = `require('node:http').request(process.env.MIDSTREAM_PROXY, { method: 'POST', path: process.argv[1], agent: false },
    (reply) => reply.resume()).end(process.argv[2])`;
    const command = [process.execPath, '-e', script, `${server.url}/v1/chat/completions`, JSON.stringify(REQUEST)];
    const port = joins ? [] : ['--port', '0'];
    const { code, stderr } = await midstream([
      'run',
      '--data-dir',
      cli.dataDir,
      ...port,
      '--model',
      'mine',
      '--',
      ...command,
    ]);
    expect(code, stderr).toBe(0);
    expect(lastBody().model).toBe('mine');
    if (joins) await ask();
    expect(lastBody().model).toBe(joins ? 'saved' : 'mine');
  },
);

it('shows, exports, forgets and imports what was learned, and never imports a key variable', async () => {
  const [cli, other, file] = [commandsIn(), commandsIn(), join(scratch(), 'server.json')];
  const refusal = { exchange: 7, status: 400, words: 'ACME-42 has a field store', at: 1 };
  const rules = [{ rule: 'drop-request-fields', options: { fields: ['store'] } }];
  saveSettings(cli, {
    learned: [{ id: '0123abcd', upstream: host, rules, refusal }],
    redaction: { patterns: ['ACME-\\d+'] },
  });
  await cli.json('server', 'set', host, '--key-variable', 'MY_KEY', '--auto', 'lossy');
  expect((await cli.run('server')).stdout).toMatch(/learned 0123abcd: drop-request-fields\n.*#7, 400: ACME-42/);
  await cli.json('server', 'export', host, file);
  expect(readFileSync(file, 'utf8')).not.toContain('ACME-42');
  await cli.json('server', 'forget', '0123abcd');
  expect((await cli.json('server', host))[0].rules).toEqual([]);
  expect((await other.run('server', 'import', file, 'gpu.lan:8000')).stdout).toContain('MY_KEY');
  expect(await other.json('server', 'gpu.lan:8000')).toMatchObject([
    { rules, now: { auto: 'lossy', keyVariable: null } },
  ]);
});

it("keeps the user's patterns beside a bad value, and exports nothing when they cannot be read", async () => {
  engine = await serve({ upstream: server.url });
  await ask();
  await engine.stop();
  const file = join(scratch(), 'out.json');
  saveSettings(engine, { retention: { maxDays: '30' }, redaction: { patterns: ['ACME-\\d+'] } });
  expect(await engine.run('export', '-o', file)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('retention.maxDays'),
  });
  const exported = readFileSync(file, 'utf8');
  expect(exported).not.toContain('ACME-42');
  saveSettings(engine, { redaction: { patterns: ['ACME-(\\d+'] } });
  expect(await engine.run('export', '-o', file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('go without them'),
  });
  expect(readFileSync(file, 'utf8')).toBe(exported);
});

it('remembers what a command sets, though an option had the same value, and no other option', async () => {
  const flags = ['--upstream-api', 'chat', '--model', 'qwen', '--rule', 'split-think-tags', '--rule', 'drop-images'];
  engine = await serve({ upstream: server.url, flags });
  await engine.json('server', 'set', host, '--model', 'qwen');
  await engine.json('rules', 'enable', 'split-think-tags', '--upstream', 'everywhere');
  await engine.stop();
  const [{ now, rules }] = await engine.json('server', host);
  expect(now).toMatchObject({ api: null, models: [{ from: '*', to: 'qwen' }] });
  expect(rules.map(({ rule }) => rule)).toEqual(['split-think-tags']);
});

it("keeps a route's key from the host that an edit of the file points it at", async () => {
  const [cli, other] = [commandsIn(), await modelServer(() => chatStream({ content: 'Hi' }))];
  saveSettings(cli, { routes: [{ name: 'main', url: server.url }] });
  await cli.json('server', 'set', '@main', '--key-variable', 'VENDOR_KEY');
  const keyAt = async ({ received }) => {
    engine = await serve({ dataDir: cli.dataDir, env: { ...process.env, VENDOR_KEY: 'made-up-vendor-key' } });
    await post(`${engine.proxy}/@main/v1/chat/completions`, REQUEST);
    await engine.stop();
    return received[0].headers.authorization;
  };
  expect(await keyAt(server)).toBe('Bearer made-up-vendor-key');
  const saved = JSON.parse(readFileSync(join(cli.dataDir, 'settings.json'), 'utf8'));
  saveSettings(cli, { ...saved, routes: [{ name: 'main', url: other.url }] });
  expect(await keyAt(other)).toBeUndefined();
  expect((await cli.run('server', '@main')).stdout).toContain(`none, since $VENDOR_KEY is for ${host}`);
});

it('asks the server for its models in a `fix` after the engine has stopped', async () => {
  const refusing = await modelServer((_, { method }) =>
    method === 'GET'
      ? { json: { data: [{ id: 'asked:30b' }] } }
      : { status: 404, json: { error: { message: 'model "asked" not found, try pulling it first' } } },
  );
  engine = await serve({ upstream: refusing.url });
  await ask();
  await engine.stop();
  expect((await engine.run('fix', '1')).stdout).toContain('send asked to asked:30b');
});

it('says what one call in the middle of a run has lost', async () => {
  const script = `(async () => { for (let at = 0; at < 23; at++) {
    const content = at === 11 ? [{ type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } }] : 'Hi';
    const body = JSON.stringify({ model: 'm', stream: true, messages: [{ role: 'user', content }] });
    await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body })).text();
  } })()`;
  const flags = [
    '--data-dir',
    scratch(),
    '--port',
    '0',
    '--upstream',
    server.url,
    '--model',
    'q',
    '--rule',
    'drop-images',
  ];
  const env = { PATH: process.env.PATH };
  const { stderr } = await midstream(['run', ...flags, '--', process.execPath, '-e', script], { env });
  expect(stderr).toContain('lost: An image');
});
