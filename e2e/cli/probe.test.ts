import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { closedPort, privateCertificate, startServer } from '../../src/proxy/testing/servers';
import { BIN, commandsIn, midstream, scratch } from '../support/midstream';
import { modelServer } from '../support/model-server';

const refusal = (message, status = 400) => ({ status, json: { error: { message } } });

/** Speaks Chat Completions only, wants the new name of the limit, and knows neither `developer` nor `store`. */
function picky(body, request) {
  if (request.headers.authorization !== 'Bearer dummy') return refusal('Bad key', 401);
  if (request.url === '/v1/models') return { json: { data: [{ id: 'small' }] } };
  if (request.url !== '/v1/chat/completions') return refusal('Not found', 404);
  const { max_tokens, store, messages } = JSON.parse(body);
  if (max_tokens) return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  if (store !== undefined) return refusal('Unknown name "store": Cannot find field.');
  if (messages.some(({ role }) => role === 'developer')) return refusal('No.');
  if (messages.some(({ tool_calls }) => tool_calls?.some(({ id }) => id === 'call_7'))) return refusal('No.');
  return { json: { choices: [{ message: { role: 'assistant', content: 'Hello' }, finish_reason: 'stop' }] } };
}

const dataDir = scratch();

async function probe(...flags) {
  const server = await modelServer(picky);
  onTestFinished(server.close);
  return midstream(['probe', server.url, '--data-dir', dataDir, ...flags], {
    env: { ...process.env, PROBE_KEY: 'dummy', NO_PROXY: '127.0.0.1' },
  });
}

it('warns of the cost, and names only rules that made the server accept a shape', async () => {
  const { code, stdout, stderr } = await probe('--key-env', 'PROBE_KEY', '--json');
  expect(stderr).toMatch(/^This spends tokens/);
  expect(code).toBe(0);
  const { model, results } = JSON.parse(stdout);
  const refused = results.filter(({ accepted }) => !accepted);
  expect(model).toBe('small');
  expect(refused.map(({ api, id, fix }) => [api, id, fix?.map(({ rule }) => rule).join()])).toEqual([
    ['chat', 'plain', 'rename-max-tokens'],
    ['chat', 'openai-fields', 'drop-request-fields'],
    ['chat', 'developer-role', 'developer-to-system'],
    ['chat', 'foreign-id', 'hash-tool-ids'],
    ['responses', 'plain', undefined],
    ['anthropic', 'plain', undefined],
    ['gemini', 'plain', undefined],
  ]);
  expect(await commandsIn(dataDir).json('sessions')).toMatchObject([{ name: expect.stringMatching(/^probe /) }]);
});

it('prints the rules for people', async () => {
  const { stdout } = await probe('--key-env', 'PROBE_KEY', '--api', 'chat');
  expect(stdout).toMatch(/refused +chat +A developer message/);
  expect(stdout).toMatch(/this server needs:\n {2}rename-max-tokens/);
});

it('sends no key unless told to, and says how to give one', async () => {
  const { code, stderr } = await probe();
  expect(code).toBe(1);
  expect(stderr).toContain('--key-env');
});

it.skipIf(process.platform === 'win32')('names the rules found so far after Ctrl-C', async () => {
  const server = await modelServer((body, request) => {
    if (!body.includes('developer')) return picky(body, request);
    child.kill('SIGINT');
    return new Promise(() => {});
  });
  onTestFinished(server.close);
  const env = { ...process.env, PROBE_KEY: 'dummy', NO_PROXY: '127.0.0.1' };
  const child = spawn(process.execPath, [BIN, 'probe', server.url, '--no-save', '--key-env', 'PROBE_KEY'], { env });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect(stdout).toMatch(/this server needs:\n {2}rename-max-tokens.*\n {2}drop-request-fields/);
  expect(stderr).toContain('It was stopped after 2 shapes');
  expect(code).toBe(1);
});

it("reaches a server as the proxy does: with the saved CA and the address's password, and directly on this machine", async () => {
  const [certificate, folder] = [await privateCertificate(), scratch()];
  const server = await startServer((response) => response.writeHead(400).end('{}'), certificate);
  writeFileSync(join(folder, 'settings.json'), JSON.stringify({ upstreamCa: certificate.caPath }));
  const url = server.url.replace('//', '//me:made-up-word@');
  const env = { PATH: process.env.PATH, HTTPS_PROXY: (await closedPort()).url };
  const { stdout, stderr } = await midstream(['probe', url, '--model', 'm', '--agent', 'pi', '--data-dir', folder], {
    env,
  });
  expect(server.seen[0].headers.authorization).toBe(`Basic ${btoa('me:made-up-word')}`);
  expect(stdout + stderr).not.toContain('made-up-word');
});

it("refuses the app's own --model before its name", async () => {
  const { code, stderr } = await midstream(['--model', 'm', 'probe', (await closedPort()).url]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Put --model after `probe`')]);
});
