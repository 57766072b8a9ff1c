import { once } from 'node:events';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { decodeCapture } from '../../apis';
import { call, rawCall, secureThrough } from '../testing/clients';
import { on, SAMPLE_RULES, startRig, textOf, until } from '../testing/rig';
import { closedPort, privateCertificate, startServer } from '../testing/servers';

const HANDSHAKE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': btoa('sixteen byte key'),
};

/** One end of a socket, with the texts it has received. */
function end(socket) {
  const got = [];
  socket.on('message', (bytes) => got.push(String(bytes))).on('error', () => {});
  onTestFinished(() => socket.terminate());
  const send = (...events) => {
    for (const event of events) socket.send(JSON.stringify(event));
  };
  return { socket, got, send, receives: (count) => until(() => got.length >= count) };
}

async function setUp({ path = '/v1/responses', tls = false, protocols = [] } = {}) {
  const certificate = tls ? await privateCertificate() : undefined;
  const upstream = await startServer(undefined, certificate);
  const acceptor = new WebSocketServer({ server: upstream.server, perMessageDeflate: true });
  acceptor.on('headers', (lines) => lines.push('X-Turn-State: abc'));
  const rig = await startRig({
    upstream: upstream.url,
    ruleModules: SAMPLE_RULES,
    upstreamCa: certificate?.caPath ?? null,
  });
  const secured = tls && (await secureThrough(rig, `127.0.0.1:${upstream.port}`));
  const socket = new WebSocket((tls ? upstream.url : rig.url) + path, protocols, {
    headers: { authorization: 'Bearer hush' },
    ...(secured && { createConnection: () => secured }),
  });
  const client = end(socket);
  const [[accepted, request], [handshake]] = await Promise.all([
    once(acceptor, 'connection'),
    once(socket, 'upgrade'),
    once(socket, 'open'),
  ]);
  return { rig, client, server: end(accepted), request, handshake };
}

const create = (more = {}) => ({ type: 'response.create', model: 'm', input: [], ...more });
const delta = (text, more = {}) => ({
  type: 'response.output_text.delta',
  output_index: 0,
  content_index: 0,
  delta: text,
  ...more,
});
const completed = (more = {}) => ({ type: 'response.completed', response: { status: 'completed' }, ...more });
const blocksOf = (capture) => decodeCapture(capture).response.reply.choices[0].blocks.map(({ text }) => text);

describe('Responses over a WebSocket, for a model of another API', () => {
  const chunk = (content, finish_reason) =>
    `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`;
  const streaming = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk('Hi'));
  const has = (client, words) => until(() => client.got.some((message) => message.includes(words)));

  async function connect(choices) {
    const upstream = await startServer(streaming);
    new WebSocketServer({ server: upstream.server });
    const rig = await startRig({ upstream: upstream.url, servers: [{ upstream: null, ...choices }] });
    const client = end(new WebSocket(`${rig.url}/v1/responses`));
    await once(client.socket, 'open');
    client.send(create({ input: 'Go.' }));
    return { upstream, rig, client };
  }

  it('hangs up on the server when the client leaves', async () => {
    const { upstream, rig, client } = await connect({ api: 'chat' });
    await has(client, 'Hi');
    client.socket.terminate();
    await once(upstream.replies[0], 'close');
    expect((await rig.ended()).outcome).toBe('client-aborted');
  });

  it('fails a response whose stream is cut, and keeps the socket', async () => {
    const { upstream, client } = await connect({ api: 'chat' });
    await has(client, 'Hi');
    upstream.replies[0].destroy();
    await has(client, 'response.failed');
    client.send(create({ input: 'Again.' }));
    expect(String((await until(() => upstream.seen[1])).body)).toContain('Again.');
  });

  it("translates that model alone, on the server's own socket", async () => {
    const { upstream, client } = await connect({ modelApis: [{ model: 'm', api: 'chat' }] });
    await has(client, 'Hi');
    upstream.replies[0].end(chunk('', 'stop'));
    await has(client, 'response.completed');
    expect(upstream.seen[0].url).toBe('/v1/chat/completions');
  });

  it('closes its own socket for a model that is not translated', async () => {
    const { client } = await connect({ api: 'chat', modelApis: [{ model: 'm', api: 'responses' }] });
    expect((await once(client.socket, 'close'))[0]).toBe(1012);
  });
});

describe('Responses over a WebSocket', () => {
  it.each([false, true])('makes each response an exchange, with deflate (TLS: %s)', async (tls) => {
    const { rig, client, server, request, handshake } = await setUp({ tls });
    const long = 'word '.repeat(50_000);
    for (const [turn, text] of ['one', long].entries()) {
      client.send(create({ instructions: text }));
      await server.receives(turn + 1);
      server.send(delta(text), completed());
      const capture = await rig.ended(turn);
      expect(capture).toMatchObject({ transport: 'websocket', outcome: 'complete', delivered: null });
      expect([textOf(capture.request), blocksOf(capture)]).toEqual([server.got[turn], [text]]);
    }
    await client.receives(4);
    expect(client.got[2]).toBe(JSON.stringify(delta(long)));
    expect([client.socket.extensions, server.socket.extensions]).toEqual(['permessage-deflate', 'permessage-deflate']);
    expect([request.headers.authorization, handshake.headers['x-turn-state']]).toEqual(['Bearer hush', 'abc']);
    expect(JSON.stringify(rig.feed.captures.map(({ request }) => request.headers))).not.toContain('hush');
  });

  it('keeps interleaved lanes apart, and calls in one lane in order', async () => {
    const { rig, client, server } = await setUp();
    const [a, b] = [{ stream_id: 'a' }, { stream_id: 'b' }];
    client.send(create(a), create(b), create(a));
    await server.receives(3);
    server.send(delta('b1', b), delta('a1', a), completed(a), delta('a2', a), completed(b), { type: 'error', ...a });
    await rig.ended(2);
    expect(rig.feed.captures.map(blocksOf)).toEqual([['a1'], ['b1'], ['a2']]);
  });

  it('keeps a response.failed with the error before it, though the next call has been sent', async () => {
    const { rig, client, server } = await setUp();
    const about = (id, type) => ({ type: `response.${type}`, response: { id } });
    const replies = [
      [about('a', 'created'), { type: 'error' }, about('a', 'failed')],
      [about('b', 'created'), { type: 'error' }],
      [about('c', 'failed')],
      [about('d', 'created'), { type: 'error' }],
    ];
    client.send(...replies.map(() => create()));
    await server.receives(replies.length);
    server.send(...replies.flat());
    await client.receives(replies.flat().length);
    client.socket.close();
    await rig.ended(3);
    expect(rig.feed.captures.map(({ response, outcome }) => [textOf(response), outcome])).toEqual(
      replies.map((events) => [events.map((event) => JSON.stringify(event)).join(''), 'complete']),
    );
  });

  it('applies rules that are switched on while the socket is open', async () => {
    const { rig, client, server } = await setUp();
    await rig.configure({ rules: on('mark', 'shout') });
    client.send(create(), { type: 'response.cancel' });
    await server.receives(2);
    server.send(delta('x'), { say: 'psst' }, completed());
    await client.receives(3);
    expect(server.got.map((text) => JSON.parse(text))).toEqual([create({ marked: true }), { type: 'response.cancel' }]);
    expect(client.got[1]).toBe('{"say":"PSST!"}');
    const capture = await rig.ended();
    expect([textOf(capture.forwarded), textOf(capture.delivered)]).toEqual([server.got[0], client.got.join('')]);
    expect([capture.delivered.body.chunks.length, capture.messages.length]).toEqual([3, 1]);
  });

  it('holds a call at a breakpoint, and answers a dropped one with an error event', async () => {
    const { rig, client, server } = await setUp();
    await rig.configure({ breakpoints: [{ id: 'b', enabled: true, url: '', body: 'held' }] });
    client.send(create({ instructions: 'held' }), create());
    await rig.control.release((await until(() => rig.held[0])).key, { action: 'abort' });
    await Promise.all([client.receives(1), server.receives(1)]);
    expect([JSON.parse(client.got[0]).type, server.got]).toEqual(['error', [JSON.stringify(create())]]);
  });

  it.each([
    ['server', 'client', 'upstream-failed'],
    ['client', 'server', 'client-aborted'],
  ])('passes on a cut by the %s', async (by, other, outcome) => {
    const ends = await setUp();
    ends.client.send(create());
    await ends.server.receives(1);
    ends[by].socket.terminate();
    expect((await once(ends[other].socket, 'close'))[0]).toBe(1006);
    expect((await ends.rig.ended()).outcome).toBe(outcome);
  });
});

describe('another WebSocket', () => {
  it('is relayed with its subprotocol, pings and closing, and recorded as messages', async () => {
    const { rig, client, server, request } = await setUp({
      path: '/live?a=1',
      protocols: ['chat', 'api-key.hush-hush'],
    });
    client.socket.send(Buffer.from([0xff, 0]));
    await server.receives(1);
    server.socket.send('hello');
    client.socket.ping('there?');
    expect(String(await once(client.socket, 'pong'))).toBe('there?');
    server.socket.close(4001, 'bye');

    expect(String(await once(client.socket, 'close'))).toBe('4001,bye');
    expect([request.url, client.socket.protocol, client.got]).toEqual(['/live?a=1', 'chat', ['hello']]);
    const capture = await rig.ended();
    expect(capture).toMatchObject({ outcome: 'complete', response: { status: 101 } });
    expect(capture.messages).toMatchObject([
      { from: 'client', binary: true, bytes: Buffer.from([0xff, 0]) },
      { from: 'server', binary: false, bytes: Buffer.from('hello') },
    ]);
    expect(JSON.stringify(capture)).not.toContain('hush');
  });

  it('tells both ends and the record when a message is too large to relay', async () => {
    const { rig, client, server, request } = await setUp({ path: '/live' });
    const closed = Promise.all([client, server].map(({ socket }) => once(socket, 'close')));
    // The head of a binary frame of 1 GiB.
    request.socket.write(Buffer.from('827f0000000040000000', 'hex'));
    expect((await closed).map(([code]) => code)).toEqual([1009, 1009]);
    const failure = 'Midstream closed the WebSocket, since a message from the server was larger than 128 MiB.';
    expect(await rig.ended()).toMatchObject({ outcome: 'interrupted', failure });
  });
});

describe('a handshake', () => {
  it('that the server refuses is passed on with its status, headers and body', async () => {
    const server = await startServer((response) =>
      response.writeHead(404, 'Not Here', { 'x-why': 'none' }).end('no sockets'),
    );
    const rig = await startRig({ upstream: server.url });
    const answer = await call(`${rig.url}/v1/responses`, { headers: HANDSHAKE });
    expect(answer).toMatchObject({
      status: 404,
      statusMessage: 'Not Here',
      headers: { 'x-why': 'none' },
      text: 'no sockets',
    });
    expect(textOf((await rig.ended()).response)).toBe('no sockets');
  });

  it('is refused by a rule before the server hears of it', async () => {
    const server = await startServer();
    const rig = await startRig({ upstream: server.url, ruleModules: SAMPLE_RULES, rules: on('no-sockets') });
    expect((await call(`${rig.url}/v1/responses`, { headers: HANDSHAKE })).status).toBe(426);
    expect([server.seen, (await rig.ended()).changes[0].rule]).toEqual([[], 'no-sockets']);
  });

  it('gets a 502 when the server is unreachable', async () => {
    const rig = await startRig({ upstream: (await closedPort()).url });
    expect(await call(rig.url, { headers: HANDSHAKE })).toMatchObject({
      status: 502,
      text: expect.stringContaining('ECONNREFUSED'),
    });
    expect((await rig.ended()).outcome).toBe('upstream-failed');
  });

  it('for another protocol joins the two ends unread', async () => {
    const { server, url } = await startServer();
    server.on('upgrade', ({ headers }, socket) => socket.end(`HTTP/1.1 101 OK\r\n\r\nspeaking ${headers.upgrade}`));
    const rig = await startRig({ upstream: url });
    const answer = await rawCall(
      rig.port,
      'GET / HTTP/1.1\r\nHost: localhost\r\nConnection: upgrade\r\nUpgrade: tcp\r\n\r\n',
    );
    expect(answer).toBe('HTTP/1.1 101 OK\r\n\r\nspeaking tcp');
  });
});
