import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { fixtureOf } from '../../src/fixtures/format/write';
import { captureWith } from '../../src/fixtures/testing/captures';
import { BIN, scratch, serve } from '../support/midstream';
import { modelServer, post } from '../support/model-server';

const REFUSAL = { status: 400, json: { error: { message: 'No.' } } };

test.skipIf(process.platform === 'win32').each(['running', 'stopped'])(
  'Ctrl-C keeps the smallest request so far, with the engine %s',
  async (state) => {
    let child;
    const server = await modelServer(async (body, { socket }) => {
      // The capture, the check, a try that passes and one that still fails come first.
      if (server.received.length === 5) {
        child.kill('SIGINT');
        await once(socket, 'close');
      }
      return body.includes('messages') ? REFUSAL : { json: {} };
    });
    onTestFinished(server.close);
    const engine = await serve({ upstream: server.url });
    await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', messages: [{ role: 'x' }], seed: 1 });
    if (state === 'stopped') await engine.stop();

    const path = join(scratch(), 'small.midstream');
    const flags = ['--yes', '--json', '-o', path, '--header', 'x-api-key: made-up', '--data-dir', engine.dataDir];
    child = spawn(process.execPath, [BIN, 'shrink', '1', ...flags]);
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);

    const smallest = { model: 'm', messages: [{ role: 'x' }] };
    expect([code, JSON.parse(output)]).toMatchObject([0, { id: 2, stopped: true, request: JSON.stringify(smallest) }]);
    expect(JSON.parse(readFileSync(path, 'utf8')).exchanges).toMatchObject([
      { request: { body: { json: smallest } }, expected: { error: 'No.' } },
    ]);
    expect(JSON.stringify(await engine.json('show', '2'))).not.toContain('made-up');
    expect(server.received).toHaveLength(5);
  },
);

test('a call on a WebSocket is shrunk over HTTP', async () => {
  let refuses = true;
  const server = await modelServer((body) => (refuses && body.includes('odd') ? REFUSAL : { json: {} }));
  onTestFinished(server.close);
  const call = captureWith(
    {
      url: `${server.url}/v1/responses`,
      request: { type: 'response.create', model: 'm', input: 'Hi', odd: true },
      status: 101,
      reply: [JSON.stringify({ type: 'error', status: 400, ...REFUSAL.json })],
    },
    { transport: 'websocket' },
  );
  const engine = await serve();
  await engine.service.importFile({ name: 'call', base64: btoa(JSON.stringify(fixtureOf([call]))) });

  expect(await engine.json('shrink', '1', '--yes')).toMatchObject([{ request: '{"model":"m","odd":true}' }]);
  refuses = false;
  expect(await engine.run('shrink', '1', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('shrunk over HTTP'),
  });
});

test('an integer above 2^53 keeps its digits', async () => {
  const seed = '"seed":12345678901234567891';
  const server = await modelServer((body) => (body.includes(seed) ? REFUSAL : { json: {} }));
  onTestFinished(server.close);
  const engine = await serve({ upstream: server.url });
  await post(`${engine.proxy}/v1/chat/completions`, `{"model":"m",${seed},"messages":[]}`);
  expect(await engine.json('shrink', '1', '--yes')).toMatchObject([{ request: `{"model":"m",${seed}}` }]);
});
