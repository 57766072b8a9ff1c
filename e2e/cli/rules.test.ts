import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { commandsIn, scratch, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

let server;
let engine;
beforeEach(async () => {
  server = await modelServer(() => chatStream({ content: '<think>plan</think>' }, { content: 'hello' }));
  engine = await serve({ upstream: server.url });
});
afterEach(() => engine.stop());

const ask = (fields = {}, base = engine.proxy) =>
  post(`${base}/v1/chat/completions`, {
    model: 'm',
    stream: true,
    messages: [{ role: 'user', content: 'hi' }],
    ...fields,
  });
const lastBody = () => JSON.parse(server.received.at(-1).body);
const enabled = async (cli = engine) => (await cli.json('rules')).filter((rule) => rule.enabled).map(({ id }) => id);

it('toggles a rule for the next exchange, and remembers it without an engine', async () => {
  await engine.json('rules', 'enable', 'split-think-tags');
  expect((await ask()).text).toContain('"reasoning_content":"plan"');
  await engine.json('rules', 'disable', 'split-think-tags');
  expect((await ask()).text).toContain('<think>');
  await engine.stop();
  await engine.json('rules', 'enable', 'drop-empty-arrays');
  expect(await enabled()).toEqual(['drop-empty-arrays']);
  expect((await engine.json('rules')).find(({ id }) => id === 'split-think-tags').hits).toBe(1);
});

it("fixes an exchange for its own server, and leaves another server's traffic alone", async () => {
  await ask();
  expect(await engine.json('rules', 'preview', 'split-think-tags')).toMatchObject([{ id: 1 }]);
  expect(await engine.json('fix', '1')).toMatchObject([
    { rule: 'split-think-tags', upstream: new URL(server.url).host },
  ]);
  const other = await modelServer(() => chatStream({ content: '<think>plan</think>hello' }));
  await engine.service.updateSettings({ routes: [{ name: 'other', url: other.url }] });
  expect((await ask()).text).not.toContain('<think>');
  expect((await ask({}, `${engine.proxy}/@other`)).text).toContain('<think>');
});

it('warns before a toggle that changes the history of a conversation under way, and only then', async () => {
  const history = [
    { role: 'user', content: 'a' },
    { role: 'assistant', content: 'b', reasoning_content: 'c' },
    { role: 'user', content: 'd' },
  ];
  await ask({ messages: history });
  expect((await engine.run('rules', 'enable', 'split-think-tags')).stderr).toBe('');
  expect((await engine.run('rules', 'enable', 'trim-past-reasoning')).stderr).toContain('prompt cache breaks');
});

it('names the cause of a mistyped rule or option', async () => {
  const failure = async (...args) => {
    const { code, stderr } = await engine.run('rules', 'enable', ...args);
    return `${code} ${stderr}`;
  };
  expect(await failure('split-think-tag')).toMatch(/^2 .*Did you mean split-think-tags\?/);
  expect(await failure('rename-reply-reasoning', '--options', '{"too":"reasoning"}')).toMatch(/^2 .*Did you mean to\?/);
  expect(await failure('rename-reply-reasoning', '--options', '{"to":5}')).toMatch(/^2 .*to: /);
  expect(await failure('rename-reply-reasoning', '--options', 'to=x')).toMatch(/^2 .*JSON object/);
  expect(await enabled()).toEqual([]);
});

it("reloads a user's module on save, and traffic goes on when it breaks, throws or hangs", async () => {
  const file = join(scratch(), 'rules.mjs');
  const save = (body) => writeFileSync(file, `export default ({ set }) => ({ id: 'mine', request() { ${body} } });`);
  const soon = (read) => expect.poll(read, { interval: 200 });
  const lastNote = async () => {
    expect((await ask()).text).toContain('hello');
    return (await engine.service.getExchange({ id: server.received.length })).notes[0]?.message ?? '';
  };
  save(`return [set(['seed'], 1)];`);
  await engine.json('rules', 'module', file);
  await engine.json('rules', 'enable', 'mine');
  await ask();
  expect(lastBody().seed).toBe(1);

  save(`return [set(['seed'], 22)];`);
  await soon(() => ask().then(() => lastBody().seed)).toBe(22);
  save(`throw new Error('on purpose');`);
  await soon(lastNote).toContain('on purpose');
  save('for (;;);');
  await soon(lastNote).toContain('did not return');
  save('return [;');
  await soon(async () => (await engine.service.listRules()).modules[0].error).toContain("Unexpected token ';'");
  expect((await ask()).status).toBe(200);
  expect(lastBody().seed).toBeUndefined();
});

it('exports a rule set that another engine loads without remembering it', async () => {
  const form = { id: 'no-user', title: 'No user', leg: 'request', target: 'body', at: 'user', action: 'remove' };
  await engine.service.updateSettings({ formRules: [form] });
  await engine.json('rules', 'enable', 'no-user');
  const file = join(scratch(), 'team.json');
  await engine.json('rules', 'export', file);
  const other = await serve({ upstream: server.url, flags: ['--rules', file] });
  await ask({ user: 'someone' }, other.proxy);
  await other.stop();
  expect(lastBody()).not.toHaveProperty('user');
  expect(await enabled(commandsIn(other.dataDir))).toEqual([]);
});

it('outlives a rule that ends its thread or waits for a program, and still stops when told to', async () => {
  const file = join(scratch(), 'exit.mjs');
  const rules = `{ id: 'exit', request: () => process.reallyExit() },
    { id: 'wait', request: () => execFileSync(process.execPath, ['-e', 'setTimeout(() => {}, 1e6)']) }`;
  writeFileSync(file, `import { execFileSync } from 'node:child_process'; export default [${rules}];`);
  const own = await serve({ upstream: server.url });
  await own.json('rules', 'module', file);
  for (const id of ['exit', 'wait']) await own.json('rules', 'enable', id);
  expect((await ask({}, own.proxy)).text).toContain('hello');
  expect((await own.service.getExchange({ id: 1 })).notes.map(({ rule }) => rule)).toEqual(['exit', 'wait']);
  expect(await own.stop()).toBe(0);
});

it('keeps its recorder when a previewed rule leaves a rejected promise behind, or calls process.exit()', async () => {
  const file = join(scratch(), 'stray.mjs');
  const request = `() => { Promise.reject(new Error('no log server')); process.exit(); }`;
  writeFileSync(file, `export default { id: 'stray', request: ${request} };`);
  const { proxy, json, service } = await serve({ upstream: server.url });
  await post(`${proxy}/v1/chat/completions`, { model: 'm', messages: [{ role: 'user', content: 'Hi' }] });
  await json('rules', 'module', file);
  await json('rules', 'enable', 'stray');
  await expect
    .poll(async () => (await service.getState()).notices)
    .toMatchObject([{ id: 'stray-error', message: expect.stringContaining('no log server') }]);
});

const onHeader = (action, at, value) => ({
  id: 'own',
  title: 'Own',
  leg: 'request',
  target: 'header',
  at,
  action,
  value,
});

it('does not record a key that a rule moves to another header', async () => {
  await engine.service.updateSettings({ formRules: [onHeader('rename', 'x-api-key', 'x-tenant')] });
  await engine.json('rules', 'enable', 'own');
  await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', messages: [] }, { 'x-api-key': 'hush-hush' });
  expect(server.received.at(-1).headers['x-tenant']).toBe('hush-hush');
  expect((await engine.service.getExchange({ id: 1 })).forwarded.headers).toContainEqual(['x-tenant', 'REDACTED']);
});

it.each([
  ['x-api-key', 'hush'],
  ['x-tenant', 'Bearer hush'],
])('refuses a form rule that would save %s: %s', async (name, value) => {
  const formRules = [onHeader('set', name, value)];
  await expect(engine.service.updateSettings({ formRules })).rejects.toThrow('would save a credential');
});

it('names the module of a rule set that does not load, and not only the rule that it lacks', async () => {
  const file = join(scratch(), 'set.json');
  writeFileSync(file, JSON.stringify({ midstreamRules: 2, ruleModules: ['gone.mjs'], rules: [{ rule: 'own' }] }));
  const { code, stderr } = await commandsIn().run('serve', '--port', '0', '--rules', file);
  expect([code, stderr]).toEqual([1, expect.stringContaining('gone.mjs did not load')]);
});
