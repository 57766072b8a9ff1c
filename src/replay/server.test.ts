import { on, once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { gzipSync } from 'node:zlib';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import {
  ask,
  captureWith,
  chatEvents,
  exported,
  imported,
  socketCapture,
  translatedCapture,
} from '../fixtures/testing/captures';
import { serveExchanges } from './server';

const answering = (request, ...texts) => captureWith({ request, reply: chatEvents(...texts) });
const EVENTS = chatEvents('Hel', 'lo');

async function replay(captures, options = {}) {
  const server = await serveExchanges(
    captures.map((capture, at) => ({ capture, number: at + 1 })),
    options,
  );
  onTestFinished(server.close);
  const start = (body = ask('Hi'), path = '/v1/chat/completions', headers = {}) =>
    httpRequest(server.url + path, { method: 'POST', headers }).end(
      Buffer.isBuffer(body) ? body : JSON.stringify(body),
    );
  /** Node's client emits each HTTP chunk by itself, so `chunks` are the ones on the wire. */
  async function post(...request) {
    const [response] = await once(start(...request), 'response');
    const chunks = [];
    response.on('data', (chunk) => chunks.push(chunk.toString('latin1'))).on('error', () => undefined);
    await new Promise((closed) => response.once('close', closed));
    return {
      status: response.statusCode,
      headers: response.headers,
      chunks,
      text: chunks.join(''),
      complete: response.complete,
    };
  }
  return { ...server, start, post };
}

test('serves the recorded chunks, status and headers', async () => {
  const reply = ['da', 'ta: 1\n', '\n'];
  const { post } = await replay([
    captureWith({
      reply,
      status: 201,
      replyHeaders: [
        ['x-a', '1'],
        ['bad name', '2'],
        ['content-length', '9'],
      ],
    }),
  ]);
  expect(await post()).toMatchObject({ status: 201, headers: { 'x-a': '1' }, chunks: reply, complete: true });
});

test('serves the official SDK, and tells it of a miss', async () => {
  const { url, misses } = await replay([answering(ask('What is 2 + 2?'), 'Four'), answering(ask('Hi'), 'Hello')]);
  const create = (text) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey: 'any' }).chat.completions.stream(ask(text)).finalContent();
  expect([await create('Hi'), await create('What is 2 + 2?')]).toEqual(['Hello', 'Four']);
  await expect(create('What is 2 + 3?')).rejects.toThrow(
    /404.*exchange 1.*\n.*messages\[0\].content: recorded "What is 2 \+ 2\?", received "What is 2 \+ 3\?"/,
  );
  expect(misses).toMatchObject([{ nearest: 1, message: expect.stringContaining('--match path') }]);
});

test('matching on the path answers other requests in recorded order, and a recorded one with its own reply', async () => {
  const captures = [answering(ask('A'), 'First'), answering(ask('B'), 'Second'), answering(ask('C'), 'Third')];
  const { url, post, misses } = await replay(captures, { match: 'path' });
  const create = (text) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey: 'any' }).chat.completions.stream(ask(text)).finalContent();
  expect([await create('B'), await create('X'), await create('X')]).toEqual(['Second', 'First', 'Third']);
  expect(await post(ask('A'), '/v1/responses')).toMatchObject({ status: 404 });
  expect(misses).toMatchObject([{ message: expect.not.stringContaining('--match') }]);
});

test('decompresses a reply only for a client that does not take its encoding', async () => {
  const zipped = gzipSync('plain');
  const { post } = await replay([captureWith({ reply: [zipped], replyHeaders: [['content-encoding', 'gzip']] })]);
  const textFor = async (accepted) => (await post(undefined, undefined, { 'accept-encoding': accepted })).text;
  expect([await textFor('gzip, br'), await textFor('identity')]).toEqual([zipped.toString('latin1'), 'plain']);
});

test.each([
  ['plain if the recorded client had asked for compression', [['accept-encoding', 'gzip']], false],
  ['as recorded if the server compressed unasked', [], true],
])('a client that names no encoding gets a reply %s', async (_, headers, isZipped) => {
  const zipped = gzipSync('plain');
  const capture = captureWith({ headers, reply: [zipped], replyHeaders: [['content-encoding', 'gzip']] });
  const { post } = await replay(imported(await exported([capture], 'midstream')).captures);
  expect((await post()).text).toBe(isZipped ? zipped.toString('latin1') : 'plain');
  expect((await post(undefined, undefined, { 'accept-encoding': 'br, gzip;q=0' })).text).toBe('plain');
});

test('declines an offer of HTTP/2, and answers the request', async () => {
  const { post } = await replay([captureWith()]);
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAEAAEAAAAIAAAAB' };
  for (const _ of [1, 2])
    expect(await post(undefined, undefined, offer)).toMatchObject({ status: 200, chunks: EVENTS });
});

describe('an incomplete reply', () => {
  test.each([
    ['client-aborted', [EVENTS[0]], false],
    ['interrupted', [EVENTS[0]], false],
    ['client-aborted', ['{"choices":['], false],
    ['client-aborted', EVENTS, true],
    ['interrupted', ['{"error":{"message":"No."}}'], true],
  ])('of an exchange that was %s after %j is whole: %s', async (outcome, reply, complete) => {
    const replyHeaders = [['content-type', reply[0].startsWith('{') ? 'application/json' : 'text/event-stream']];
    const { post } = await replay([captureWith({ reply, replyHeaders }, { outcome })]);
    expect(await post()).toMatchObject({ chunks: reply, complete });
  });

  test('stays open for a client that left by itself in the recording', async () => {
    const { url } = await replay([captureWith({ reply: [EVENTS[0]] }, { outcome: 'client-aborted' })]);
    const { body } = await fetch(`${url}/v1/chat/completions`, { method: 'POST', body: JSON.stringify(ask('Hi')) });
    await new Promise((waited) => setTimeout(waited, 100));
    const reader = body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe(EVENTS[0]);
    await reader.cancel();
  });

  test('is cut where bytes are missing', async () => {
    const capture = captureWith();
    capture.response.body.gaps = [{ offset: EVENTS[0].length, size: 9 }];
    expect(await (await replay([capture])).post()).toMatchObject({ chunks: [EVENTS[0]], complete: false });
  });
});

describe('matching', () => {
  test.each([
    ['/openai/v1?api-version=preview', '/openai/v1/chat/completions?api-version=preview'],
    ['/api/v4/chat/completions', '/api/v4/chat/completions'],
  ])('takes the path that the client gave a proxy with the upstream %s', async (base, url) => {
    const capture = captureWith({ url }, { baseUrl: `http://127.0.0.1:9000${base}` });
    for (const detail of ['stable', 'timed']) {
      const { post, misses } = await replay(imported(await exported([capture], 'midstream', { detail })).captures);
      for (const path of ['/v1/chat/completions', '/@name/v1/chat/completions', url])
        expect((await post(undefined, path)).status).toBe(200);
      await post(ask('Other'));
      expect(misses).toMatchObject([{ differences: [{ place: 'messages[0].content' }] }]);
    }
  });

  test("ignores a key in the query, the host's prefix and compression", async () => {
    const { post } = await replay([
      captureWith({ url: 'https://host.example/openai/v1/chat/completions?key=REDACTED' }),
    ]);
    const zipped = gzipSync(JSON.stringify(ask('Hi')));
    expect((await post(zipped, '/v1/chat/completions?key=abc', { 'content-encoding': 'gzip' })).status).toBe(200);
    expect((await post(ask('Hi'), '/v1/completions')).status).toBe(404);
  });

  test('gives equal requests their replies in order, and prefers an exact match', async () => {
    const [first, second] = [ask('On 2026-01-01'), ask('On 2026-01-02')];
    const { post } = await replay([answering(first, 'one'), answering(first, 'two'), answering(second, 'other')]);
    const said = async (request) => /"content":"(\w+)/.exec((await post(request)).text)[1];
    expect([await said(second), await said(first), await said(first), await said(first)]).toEqual([
      'other',
      'one',
      'two',
      'two',
    ]);
  });
});

test('serves either side of a rewrite, to either request', async () => {
  const other = answering(ask('Repaired'), 'repaired');
  const capture = { ...answering(ask('Hi'), 'original'), forwarded: other.request, delivered: other.response };
  expect((await (await replay([capture])).post()).text).toContain('repaired');
  expect((await (await replay([capture], { side: 'original' })).post(ask('Repaired'))).text).toContain('original');
});

test('answers each leg of a translated exchange in its own API, or only the chosen one', async () => {
  const asks = async (side) => {
    const { post } = await replay([translatedCapture()], { side });
    const [client, server] = [await post({ ...ask('Hi'), max_tokens: 9 }, '/v1/messages'), await post()];
    return [client.text.includes('end_turn'), server.text.includes('chat.completion.chunk')];
  };
  expect([await asks('original'), await asks('client'), await asks('server')]).toEqual([
    [true, true],
    [true, false],
    [false, true],
  ]);
});

test("the server's leg refuses the attempts that it refused", async () => {
  const { request, response } = captureWith({ request: ask('First'), status: 400, reply: ['No'] });
  const otherAttempts = [{ at: 0, why: '', request, response, failure: null, changes: [] }];
  const { post } = await replay([captureWith({}, { otherAttempts, retry: { at: 1, why: '' } })], { side: 'server' });
  expect([(await post(ask('First'))).status, (await post()).status]).toEqual([400, 200]);
});

test('a page on this machine may read a reply, and one from elsewhere may not', async () => {
  const { post, url } = await replay([captureWith()]);
  const allowed = async (origin) =>
    (await post(undefined, undefined, { origin })).headers['access-control-allow-origin'];
  expect([await allowed('http://localhost:5173'), await allowed('https://example.com')]).toEqual([
    'http://localhost:5173',
    undefined,
  ]);
  expect(
    (await fetch(`${url}/v1/chat/completions`, { method: 'OPTIONS', headers: { origin: 'http://localhost' } })).status,
  ).toBe(204);
});

describe('faults', () => {
  test('cut the stream after some events, even of a compressed one', async () => {
    const capture = captureWith({ reply: [gzipSync(EVENTS.join(''))], replyHeaders: [['content-encoding', 'gzip']] });
    const { post } = await replay([capture], { faults: { cutAfter: 2 } });
    expect(await post()).toMatchObject({ text: EVENTS[0] + EVENTS[1], complete: false });
  });

  test('include a cut that was recorded', async () => {
    const { post } = await replay([captureWith({ reply: [EVENTS[0]] }, { outcome: 'upstream-failed' })]);
    expect(await post()).toMatchObject({ chunks: [EVENTS[0]], complete: false });
  });

  test('stall the stream until the server closes, or for a while', async () => {
    const stalled = await replay([captureWith()], { faults: { stallAfter: 1 } });
    const [response] = await once(stalled.start(), 'response');
    const chunks = [];
    await once(
      response.on('data', (chunk) => chunks.push(String(chunk))),
      'data',
    );
    const resumed = await (await replay([captureWith()], { faults: { stallAfter: 1, stallMs: 20 } })).post();
    expect(resumed.chunks).toEqual(EVENTS);
    const [[error]] = await Promise.all([once(response, 'error'), stalled.close()]);
    expect([chunks, error.message]).toEqual([[EVENTS[0]], 'aborted']);
  });

  test('answer 429 first', async () => {
    const { post } = await replay([captureWith()], { faults: { rateLimit: 1 } });
    expect([await post(), await post()]).toMatchObject([
      { status: 429, headers: { 'retry-after': '1' } },
      { status: 200 },
    ]);
  });

  test('cut new chunks at any byte', async () => {
    const chunksWith = async (faults) =>
      (await (await replay([captureWith({ reply: ['abcd', 'efg'] })], { faults })).post()).chunks;
    expect(await chunksWith({ chunkSize: 3 })).toEqual(['abc', 'def', 'g']);
    expect(await chunksWith({ splitAt: [1, 6, 99] })).toEqual(['a', 'bcd', 'ef', 'g']);
  });
});

test('at the recorded pace, a late reply comes after an early one', async () => {
  const late = answering(ask('Late'), 'a');
  late.response.at = 3_600_000;
  const { post, start } = await replay([late, captureWith()], { speed: 1 });
  const waiting = start(ask('Late')).on('error', () => undefined);
  expect((await post()).chunks).toEqual(EVENTS);
  expect(waiting.res).toBeNull();
});

describe('a WebSocket', () => {
  async function connect(captures, path) {
    const socket = new WebSocket((await replay(captures)).url + path);
    const inbox = on(socket, 'message');
    await once(socket, 'open');
    return { socket, next: async () => String((await inbox.next()).value[0]) };
  }

  test('answers each call, and a miss with an error event', async () => {
    const { socket, next } = await connect([socketCapture('a')], '/v1/responses');
    socket.send('{"type":"response.create","model":"m","input":"Other"}');
    socket.send('{"type":"response.create","model":"m","input":"Hi"}');
    const types = [await next(), await next(), await next(), await next()].map((text) => JSON.parse(text).type);
    expect(types).toEqual(['error', 'response.output_item.added', 'response.output_text.delta', 'response.completed']);
  });

  test('with other messages is played in order', async () => {
    const messages = ['server', 'client', 'server'].map((from, at) => ({
      from,
      at,
      binary: false,
      bytes: Buffer.from(`${at}`),
    }));
    const capture = captureWith({ url: '/live', request: '', reply: [] }, { transport: 'websocket', messages });
    const { socket, next } = await connect([capture], '/live');
    expect(await next()).toBe('0');
    socket.send('anything');
    expect(await next()).toBe('2');
  });

  test('that was not recorded is refused with 426', async () => {
    await expect(connect([captureWith()], '/v1/responses')).rejects.toThrow('426');
  });
});
