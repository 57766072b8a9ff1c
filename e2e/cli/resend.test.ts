import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { midstream, scratch, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const sound = () => chatStream({ content: 'Hello' });
const strict = (body) =>
  body.includes('"developer"') ? { status: 400, json: { error: { message: 'Unexpected role: developer' } } } : sound();

let engine;
const fixture = join(scratch(), 'turns.midstream');
beforeAll(async () => {
  engine = await serve({ upstream: (await modelServer(sound)).url });
  for (const role of ['system', 'developer']) {
    const messages = [
      { role, content: 'Be brief.' },
      { role: 'user', content: 'Hi' },
    ];
    await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', stream: true, messages });
  }
  await engine.run('export', '1', '2', '-o', fixture);
});
afterAll(() => engine.stop());

async function other(answer) {
  const server = await modelServer(answer);
  onTestFinished(server.close);
  return server;
}

it('prints what differs on another server, and exits 1', async () => {
  const { code, stdout, stderr } = await midstream(['resend', fixture, '--upstream', (await other(strict)).url]);
  expect(stdout).toMatch(/^#2 {2}200 → 400\n {2}\+ developer-role/);
  expect(stderr).toContain('Sent 2 requests: 1 differed, 1 failed.');
  expect(code).toBe(1);
});

it('exits 0 when a session fares as before, under another model', async () => {
  const server = await other(sound);
  const { code, stdout } = await engine.run('resend', '--session', '1', '--upstream', server.url, '--model', 'new');
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
  expect(server.received.map(({ body }) => JSON.parse(body).model)).toEqual(['new', 'new']);
});

it('exits 125 when the server is not there or not ready', async () => {
  const server = await other(() => ({ status: 503, json: { error: { message: 'Loading model' } } }));
  expect(await engine.run('resend', '1', '--upstream', server.url)).toMatchObject({ code: 125 });
  server.close();
  expect(await engine.run('resend', '1', '--upstream', server.url)).toMatchObject({ code: 125 });
});

it('leaves the store alone when a file goes to a bare port', async () => {
  const before = await engine.json('sessions');
  const { code } = await engine.run('resend', fixture, '--upstream', new URL((await other(sound)).url).port);
  expect([code, await engine.json('sessions')]).toEqual([0, before]);
});
