import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LANGUAGES } from './languages';
import { snippetRequest, socketCallAsPost } from './request';

const HOSTILE = `'; touch quote; ' "$(touch dollar)" \`touch tick\` \${HOME} !! %s %b \\n \\c \\0101 \\ ''' """ {a,b} [1-2] @file`;
const UNSEEN = '\0\x001\x03\x1b[2J\r\n\t\x7f\u0085\u2028\u202e\ufeff\u{e0001} é 😀';
const KEY = `k'e"y$(x)`;
const plain = (content) => ({ content, binary: false });

const folder = mkdtempSync(join(tmpdir(), 'midstream-snippets-'));
let origin: string;
let received = null;
const server = createServer(async (request, response) => {
  received = { method: request.method, url: request.url, headers: request.headers, body: await buffer(request) };
  response.writeHead(request.url.includes('refuse') ? 400 : 200).end('the reply\n');
});
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

const RUNNERS = [
  ['curl', 'sh'],
  ['curl', 'bash'],
  ['fetch', process.execPath, '--input-type=module'],
  ['python', 'python3', '-'],
];

for (const [language, program, ...args] of RUNNERS) {
  describe.skipIf(spawnSync(program, ['--version']).error)(`${language} in ${program}`, () => {
    async function run(request) {
      received = null;
      const snippet = LANGUAGES[language].write(request);
      expect(snippet.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u);
      const env = { ...process.env, no_proxy: '*', MIDSTREAM_API_KEY: KEY, MIDSTREAM_SECRET_SIG: 'signed' };
      const child = spawn(program, args, { cwd: folder, env });
      child.stdin.end(snippet);
      expect(await Promise.all([text(child.stdout), text(child.stderr)])).toEqual(['the reply\n', '']);
      expect(readdirSync(folder)).toEqual([]);
      return received;
    }
    const post = (body) => run(snippetRequest({ method: 'POST', url: `${origin}/`, headers: [] }, body));

    test('sends hostile text as text, and credentials from the environment', async () => {
      const path = "/v1/it's/$(x)/[1-2]?a={b,c}&d=`e`";
      const headers = [
        ['Authorization', 'Bearer REDACTED'],
        ['X-Note', HOSTILE],
        ["x-'`$", 'odd name'],
        ['x-empty', ''],
        ['x-split', 'a\r\nx-injected: yes'],
        ['@file', 'x'],
        ['Content-Length', '1'],
      ];
      const request = snippetRequest({ method: 'PUT', url: `${origin}${path}&sig=REDACTED`, headers }, plain(HOSTILE));
      const got = await run(request);
      expect(request.invalid).toBe(2);
      expect(got).toMatchObject({ method: 'PUT', url: `${path}&sig=signed`, body: Buffer.from(HOSTILE) });
      expect(got.headers).toMatchObject({
        authorization: `Bearer ${KEY}`,
        'x-note': HOSTILE,
        "x-'`$": 'odd name',
        'x-empty': '',
      });
      expect(got.headers).not.toHaveProperty('x-injected');
    });

    test('sends any text, longer than an argument may be, byte for byte', async () => {
      const content = [
        HOSTILE,
        UNSEEN,
        ...fc.sample(fc.string({ unit: 'binary' }), 200),
        'x'.repeat(200_000),
        '\\\n\n',
      ].join('');
      expect((await post(plain(content))).body.equals(Buffer.from(content))).toBe(true);
    });

    test('sends a binary body', async () => {
      const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
      expect((await post({ content: bytes.toString('base64'), binary: true })).body).toEqual(bytes);
    });

    test('sends no body with a GET, and prints a refusal', async () => {
      const got = await run(snippetRequest({ method: 'GET', url: `${origin}/refuse`, headers: [] }, plain('')));
      expect(got).toMatchObject({ method: 'GET', body: Buffer.alloc(0) });
    });
  });
}

test('a provider’s usual variable is read only for that provider', () => {
  const headers = [
    ['x-api-key', 'REDACTED_API_KEY_0a1b2c3d'],
    ['openai-api-key', 'REDACTED'],
  ];
  const variablesFor = (url) => snippetRequest({ method: 'POST', url, headers }, plain('')).variables;
  expect(variablesFor('https://api.anthropic.com/v1')).toEqual([
    'ANTHROPIC_API_KEY',
    'MIDSTREAM_SECRET_OPENAI_API_KEY',
  ]);
  expect(variablesFor('https://api.anthropic.com.test/v1')).toEqual([
    'MIDSTREAM_API_KEY',
    'MIDSTREAM_SECRET_OPENAI_API_KEY',
  ]);
});

test('refuses a URL that is not HTTP', () => {
  expect(() => snippetRequest({ method: 'GET', url: 'file:///notes', headers: [] }, plain(''))).toThrow('not an HTTP');
});

test('a call on a WebSocket becomes a streamed POST', () => {
  const head = { method: 'GET', url: 'https://models.test/responses', headers: [['Sec-WebSocket-Key', 'x']] };
  expect(socketCallAsPost(head, '{"type":"response.create","model":"m"}')).toMatchObject({
    method: 'POST',
    headers: [['content-type', ['application/json']]],
    body: plain('{"model":"m","stream":true}'),
  });
});
