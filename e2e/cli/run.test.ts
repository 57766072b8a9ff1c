import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { BIN, commandsIn, midstream, scratch, serve } from '../support/midstream';
import { chatStream, modelServer } from '../support/model-server';

const call = (url) =>
  `fetch('${url}/v1/chat/completions', { method: 'POST', body: '{"model":"m","messages":[]}' }).then((r) => r.text())`;
const argsFor = (cli, script, flags = []) => [
  'run',
  '--data-dir',
  cli.dataDir,
  '--port',
  '0',
  ...flags,
  '--',
  process.execPath,
  '-e',
  script,
];
const run = (cli, script, { flags = [], env = {} } = {}) =>
  midstream(argsFor(cli, script, flags), { env: { ...process.env, ...env } });

async function started(cli, script) {
  const child = spawn(process.execPath, [BIN, ...argsFor(cli, script)], { stdio: ['pipe', 'pipe', 'ignore'] });
  await once(child.stdout, 'data');
  return { child, exited: once(child, 'exit').then(([code]) => code) };
}

it("keeps the child's output and exit code, and sums up on standard error", async () => {
  const [cli, server] = [commandsIn(), await modelServer(() => chatStream({ content: 'hello' }))];
  const script = `${call(server.url)}.then(() => { console.log('mine'); process.exitCode = 7; })`;
  const { code, stdout, stderr } = await run(cli, script, {
    flags: ['--name', 'first try'],
    env: { NO_PROXY: 'localhost,127.0.0.1' },
  });
  expect({ code, stdout }).toEqual({ code: 7, stdout: 'mine\n' });
  expect(stderr).toContain('captured 1 model call');
  expect(await cli.json('sessions')).toMatchObject([{ name: 'first try', kind: 'run', exchanges: 1 }]);
});

it("joins a running engine, with rules that hold for that run's session only", async () => {
  const server = await modelServer(() => chatStream({ content: '<think>plan</think>hello' }));
  const engine = await serve();
  expect((await run(engine, call(server.url), { flags: ['--rule', 'split-think-tags'] })).stderr).toContain(
    'joined the running app',
  );
  await run(engine, call(server.url));
  const [first, second] = await engine.json('show', '1', '2');
  expect([first, second].map(({ blocks }) => blocks.map(({ kind }) => kind))).toEqual([
    ['reasoning', 'text'],
    ['text'],
  ]);
  expect(first.session).not.toBe(second.session);
  await engine.stop();
});

it('captures a child whose base URL is the proxy itself', async () => {
  const server = await modelServer(() => chatStream({ content: 'hello' }));
  const engine = await serve({ upstream: server.url });
  expect((await run(engine, call(engine.proxy))).stderr).toContain('captured 1 model call');
  expect(server.received).toHaveLength(1);
  await engine.stop();
});

it('keeps its engine up for a run that joined it', async () => {
  const [cli, server] = [commandsIn(), await modelServer(() => chatStream({ content: 'hello' }))];
  const waiting = (then) => `console.log('up'); process.stdin.resume().on('end', () => ${then})`;
  const owner = await started(cli, waiting('0'));
  const guest = await started(cli, waiting(call(server.url)));
  owner.child.stdin.end();
  await expect.poll(() => readdirSync(join(cli.dataDir, 'runs'))).toHaveLength(1);
  guest.child.stdin.end();
  expect([await guest.exited, await owner.exited]).toEqual([0, 0]);
  expect(await cli.json('list')).toMatchObject([{ outcome: 'complete' }]);
});

it.skipIf(process.platform === 'win32')('passes a signal on, and reports death by signal as a shell does', async () => {
  const handling = await started(
    commandsIn(),
    `process.on('SIGINT', () => process.exit(9)); console.log('up'); setInterval(() => {}, 99)`,
  );
  handling.child.kill('SIGINT');
  const dying = await started(commandsIn(), `console.log('up'); setInterval(() => {}, 99)`);
  dying.child.kill('SIGTERM');
  expect([await handling.exited, await dying.exited]).toEqual([9, 143]);
});

it("adds our CA to the system's roots and the user's", async () => {
  const cli = commandsIn();
  const theirs = join(scratch(), 'company.pem');
  writeFileSync(theirs, '-----BEGIN CERTIFICATE-----\nQ09NUEFOWQ==\n-----END CERTIFICATE-----\n');
  const { stdout } = await run(cli, `console.log(require('fs').readFileSync(process.env.SSL_CERT_FILE, 'utf8'))`, {
    flags: ['--json'],
    env: { REQUESTS_CA_BUNDLE: theirs },
  });
  expect(stdout).toContain(readFileSync(JSON.parse(stdout.split('\n')[0]).ca, 'utf8').trim());
  expect(stdout).toContain('Q09NUEFOWQ==');
  expect(stdout.match(/BEGIN CERTIFICATE/g).length).toBeGreaterThan(20);
});

it('says why nothing was captured', async () => {
  const server = await modelServer(() => chatStream({ content: 'hello' }));
  const distrusting = `const { hostname, port } = new URL(process.env.HTTPS_PROXY);
    require('http').request({ hostname, port, method: 'CONNECT', path: '${new URL(server.url).host}' }).end()
      .on('connect', (_, socket) => require('tls').connect({ socket, ca: [] }).on('error', () => setTimeout(() => {}, 300)));`;
  expect((await run(commandsIn(), distrusting)).stderr).toContain("does not trust Midstream's CA");
  const exempt = await run(commandsIn(), call(server.url), { env: { NO_PROXY: new URL(server.url).host } });
  expect(exempt.stderr).toContain(`NO_PROXY exempts ${new URL(server.url).host}`);
});

it.skipIf(process.platform === 'win32')(
  "overrules Claude Code's proxy settings by argument, and leaves its files alone",
  async () => {
    const home = scratch();
    const [settings, text] = [join(home, '.claude', 'settings.json'), '{"env":{"HTTPS_PROXY":"http://127.0.0.1:1"}}'];
    mkdirSync(join(home, '.claude'));
    writeFileSync(settings, text);
    writeFileSync(join(home, 'claude'), '#!/bin/sh\necho "$2"\necho "$HTTPS_PROXY"\n', { mode: 0o755 });
    const { stdout, stderr } = await midstream(['run', '--data-dir', scratch(), '--port', '0', join(home, 'claude')], {
      env: { PATH: process.env.PATH, HOME: home },
    });
    const [passed, proxy] = stdout.split('\n');
    expect(JSON.parse(passed)).toEqual({ env: { HTTPS_PROXY: proxy } });
    expect(stderr).toContain(`${settings} sets HTTPS_PROXY`);
    expect(readFileSync(settings, 'utf8')).toBe(text);
  },
);

it('exits 127 for a command that does not exist', async () => {
  const { code, stderr } = await midstream(['run', '--data-dir', scratch(), '--port', '0', '--', 'no-such-agent']);
  expect(code).toBe(127);
  expect(stderr).toContain('there is no such command');
});

it('runs inside another run, whose proxy would refuse to reach the page', async () => {
  const engine = await serve();
  const inner = [process.execPath, BIN, ...argsFor(engine, 'console.log("inner")')];
  expect(await midstream(['run', '--data-dir', engine.dataDir, '--', ...inner])).toMatchObject({
    code: 0,
    stdout: 'inner\n',
  });
});

it('refuses a mistyped rule when it joins an engine, before it runs anything', async () => {
  const engine = await serve();
  const { code, stdout, stderr } = await run(engine, 'console.log("ran")', { flags: ['--rule', 'split-think-tag'] });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain('Did you mean split-think-tags?');
  expect(await engine.json('sessions')).toEqual([]);
});

it('lets a command start whose own proxy variables Node refuses', async () => {
  const refusing = join(scratch(), 'refusing.cjs');
  writeFileSync(refusing, "require('node:http').setGlobalProxyFromEnv = () => { throw new Error('invalid'); };");
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(refusing)}` };
  expect(await run(commandsIn(), 'console.log("ran")', { env })).toMatchObject({ code: 0, stdout: 'ran\n' });
});

it('gives an upstream its key and password, which no SDK takes in a base URL', async () => {
  const server = await modelServer(() => ({ json: {} }));
  const upstream = `${server.url.replace('//', '//ann:hush@')}/api/v4?key=hush`;
  await run(commandsIn(), "fetch(process.env.OPENAI_BASE_URL + '/models')", { flags: ['--upstream', upstream] });
  expect(server.received).toMatchObject([
    { url: '/api/v4/models?key=hush', headers: { authorization: `Basic ${btoa('ann:hush')}` } },
  ]);
});

it('says when the command has not gone to --upstream', async () => {
  const [meant, own] = [await modelServer(() => chatStream({})), await modelServer(() => chatStream({}))];
  const flags = ['--upstream', meant.url];
  const astray = await run(commandsIn(), call(own.url), { flags });
  expect(astray.stderr).toContain(
    `no model call went to ${new URL(meant.url).host}: the command kept to ${new URL(own.url).host}.`,
  );
  const arrived = await run(commandsIn(), call(meant.url.replace('127.0.0.1', 'localhost')), { flags });
  expect(arrived.stderr).toContain('captured 1 model call');
  expect(arrived.stderr).not.toContain('no model call went');
  meant.close();
  own.close();
});
