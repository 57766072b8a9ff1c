import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { commandsIn, midstream, scratch, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const asking = (content) => ({ model: 'm', messages: [{ role: 'user', content }] });

async function started(answer, options = {}) {
  const server = await modelServer(answer);
  onTestFinished(server.close);
  return { server, engine: await serve({ upstream: server.url, ...options }) };
}

/** Stops the engine, and gives its files and an export of all that it recorded. */
async function leftBy(engine) {
  await engine.stop();
  const paths = readdirSync(engine.dataDir).map((name) => join(engine.dataDir, name));
  const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  const { stdout, code } = await engine.run('export', '--format', 'har', '-o', '-');
  expect(code).toBe(0);
  return { files: files.join('\n'), exported: stdout };
}

test('a key that a body repeats reaches the client and the server, and neither the disk nor an export', async () => {
  const keys = ['Q7zp2W9lm4R8vt1Bn6Hc3Jd5', 'onlylettersinthisone', 'sym!bo$ls*(7)', 'k9Xz2mQ'];
  let cookies = 0;
  const { server, engine } = await started((body, { headers }) => {
    const given = headers['api-key'];
    if (given) return { status: 401, json: { error: { message: `${given} is unknown` } } };
    return chatStream(
      ...JSON.parse(body)
        .messages[0].content.match(/.{1,3}/g)
        .map((content) => ({ content })),
    );
  });
  const url = `${engine.proxy}/v1/chat/completions`;
  for (const key of keys) expect((await post(url, asking('Hi'), { 'api-key': key })).text).toContain(key);
  while (cookies < 70) await post(url, asking('Hi'), { cookie: `session=rotating-${cookies++}-a1b2c3` });
  await post(url, asking(`env: ${keys.join(' ')}. Run ollama serve.`), { authorization: 'Bearer ollama' });
  expect(server.received.at(-1).body).toContain(keys.join(' '));

  const { files, exported } = await leftBy(engine);
  expect(keys.filter((key) => files.includes(key) || exported.includes(key))).toEqual([]);
  const [last] = await engine.json('show', '75');
  expect(last.blocks[0].text).toBe('env: REDACTED REDACTED REDACTED REDACTED. Run ollama serve.');
});

test("a route's password and the key in its path are saved nowhere, and the route asks for the key after a restart", async () => {
  const [password, pathKey] = ['wonder1and', 'Zx81kQ7mP2vL9aB4'];
  const { server, engine } = await started((_, { url, headers }) => ({
    status: 404,
    json: { error: `No ${url} for ${headers.authorization}, that is ${atob(headers.authorization.slice(6))}` },
  }));
  const url = `${server.url.replace('//', `//alice:${password}@`)}/${pathKey}/v1`;
  await engine.service.updateSettings({ routes: [{ name: 'alice', url }] });
  await post(`${engine.proxy}/@alice/chat/completions`, asking('Hi'));
  await engine.service.resend({ id: 1 });
  expect(server.received.map((request) => request.url)).toEqual(Array(2).fill(`/${pathKey}/v1/chat/completions`));

  const { files, exported } = await leftBy(engine);
  const secrets = [password, pathKey, btoa(`alice:${password}`)];
  expect(secrets.filter((secret) => files.includes(secret) || exported.includes(secret))).toEqual([]);

  const again = await serve({ dataDir: engine.dataDir });
  expect((await post(`${again.proxy}/@alice/chat/completions`, asking('Hi'))).text).toContain('Type the address again');
  expect(server.received).toHaveLength(2);
});

test("a bot's token is not saved, and is still there for a resend", async () => {
  const token = 'AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw';
  const { server, engine } = await started((_, { url }) => ({ json: { url } }));
  await post(`${engine.proxy}/bot123456:${token}/getMe`, {});
  await engine.service.resend({ id: 1 });
  expect(server.received[1].url).toBe(`/bot123456:${token}/getMe`);
  const { files, exported } = await leftBy(engine);
  expect(files + exported).not.toContain(token);
});

test('a key in the environment of a run that joins the engine is masked when a tool prints it', async () => {
  const { server, engine } = await started(() => chatStream({ content: 'Hi' }));
  const agent = `fetch('${server.url}/v1/chat/completions', { method: 'POST', body: JSON.stringify({ messages: [{ role: 'user', content: process.env.OTHER_API_KEY }] }) })`;
  const env = { ...process.env, OTHER_API_KEY: 'onlylettersinthisone' };
  await midstream(['run', '--data-dir', engine.dataDir, '--', process.execPath, '-e', agent], { env });
  expect(server.received[0].body).toContain(env.OTHER_API_KEY);
  expect(await engine.json('list')).toMatchObject([{ asked: 'REDACTED' }]);
});

test('an export under the pattern \\d+ can be imported again', async () => {
  const { engine } = await started(() => chatStream({ content: 'Room 42' }));
  const history = [{ role: 'user', content: 'Which of the 99 rooms? '.repeat(50) }];
  for (const messages of [history, [...history, { role: 'assistant', content: 'Room 42' }, ...history]])
    await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', stream: true, max_tokens: 5, messages });
  await engine.stop();
  for (const format of ['midstream', 'har', 'vcrpy']) {
    const file = join(scratch(), 'export');
    await engine.json('export', '--format', format, '--redact', '\\d+', '-o', file);
    const elsewhere = commandsIn();
    await elsewhere.json('import', file);
    const turn = { api: 'chat', conversation: 1, answered: expect.stringMatching(/^Room REDACTED_PATTERN_\d+$/) };
    expect(await elsewhere.json('list'), format).toMatchObject([turn, turn]);
  }
});

test('a key that a prompt shows before its first use is gone once the engine has stopped', async () => {
  const key = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';
  const { engine } = await started(() => chatStream({ content: 'Hi' }));
  const url = `${engine.proxy}/v1/chat/completions`;
  await post(url, asking(`Try ${key} next`));
  expect(await engine.json('list')).toMatchObject([{ asked: `Try ${key} next` }]);
  await post(url, asking('Hi'), { 'api-key': key });
  const { files, exported } = await leftBy(engine);
  expect(files + exported).not.toContain(key);
  expect(exported).toContain('Try REDACTED next');
});

test('shrink does not print the key of its --header when the server repeats it', async () => {
  const { engine } = await started((_, { headers }) => ({
    status: 400,
    json: { error: { message: headers['api-key'] ? `${headers['api-key']} is unknown` : 'No.' } },
  }));
  await post(`${engine.proxy}/v1/chat/completions`, asking('Hi'));
  const { stderr } = await engine.run('shrink', '1', '--yes', '--header', 'api-key: Q7zp2W9lm4R8vt1Bn6Hc3Jd5');
  expect(stderr).toContain('REDACTED is unknown');
});

test("an import leaves out a key that a body shows before a later entry's header has it", async () => {
  const key = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';
  const entry = (content, headers) => ({
    request: {
      method: 'POST',
      url: 'http://model.test/v1/chat/completions',
      headers,
      postData: { text: JSON.stringify(asking(content)) },
    },
    response: { status: 200, headers: [], content: { text: '{}' } },
  });
  const file = join(scratch(), 'two.har');
  const entries = [entry(`Try ${key}`, []), entry('Hi', [{ name: 'api-key', value: key }])];
  writeFileSync(file, JSON.stringify({ log: { entries } }));
  const cli = commandsIn();
  await cli.json('import', file);
  expect(await cli.json('list')).toMatchObject([
    { asked: expect.stringMatching(/^Try REDACTED_KEY/) },
    { asked: 'Hi' },
  ]);
});

test('a key that a form rule puts into the body reaches the server, and not the record', async () => {
  const value = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';
  const { server, engine } = await started(() => chatStream({ content: 'Hi' }));
  await engine.service.updateSettings({
    formRules: [{ id: 'own', title: '', leg: 'request', target: 'body', at: 'api_key', action: 'set', value }],
    rules: [{ rule: 'own', upstream: null }],
  });
  await post(`${engine.proxy}/v1/chat/completions`, asking('Hi'));
  expect(server.received[0].body).toContain(value);
  const { content } = await engine.service.getBody({ id: 1, side: 'forwarded' });
  expect(JSON.parse(content).api_key).toBe('REDACTED');
});
