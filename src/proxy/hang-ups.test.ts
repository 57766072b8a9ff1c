import { once } from 'node:events';
import { request } from 'node:http';
import { connect, createServer as createNetServer } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../model/limits';
import { call } from './testing/clients';
import { on, startRig, textOf, until } from './testing/rig';
import { listen, privateCertificate, startServer } from './testing/servers';

const MIB = 2 ** 20;
const BODY = '{"messages":[]}';
const EVENT = 'data: {"choices":[{"delta":{"content":"hi"}}]}\n\n';

describe.each([
  ['with no rule on', []],
  ['with a rule on', on('rename-reply-reasoning')],
])('%s', (_, rules) => {
  it.each([
    ['chunked', 'Transfer-Encoding: chunked', `${EVENT.length.toString(16)}\r\n`, '\r\n0\r\n\r\n'],
    ['sized', `Content-Length: ${EVENT.length}`, '', ''],
  ])(
    'a %s reply that stops at any byte is passed on as far as it went, and never as whole',
    async (_, framing, before, after) => {
      const head = `HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n${framing}\r\n\r\n`;
      const wire = head + before + EVENT + after;
      let stopAt = 0;
      const server = await listen(
        createNetServer((socket) => socket.once('data', () => socket.end(wire.slice(0, stopAt)))),
      );
      const rig = await startRig({ upstream: server.url, rules });

      for (; stopAt < wire.length; stopAt++) {
        const answer = await call(`${rig.url}/v1/chat/completions`, { body: BODY });
        const arrived = EVENT.slice(0, Math.max(0, stopAt - head.length - before.length));
        expect(answer).toMatchObject(
          stopAt < head.length ? { status: 502 } : { status: 200, text: arrived, complete: false },
        );
        const capture = await rig.ended(stopAt);
        expect([capture.outcome, textOf(capture.response)]).toEqual(['upstream-failed', arrived]);
      }
    },
  );

  it.each([
    ['end', true, 'complete'],
    ['resetAndDestroy', false, 'upstream-failed'],
  ])('a reply that lasts as long as its connection is whole after %s: %s', async (hangUp, complete, outcome) => {
    const sockets = [];
    const wire = `HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n${EVENT}`;
    const server = await listen(
      createNetServer((socket) => socket.once('data', () => sockets.push(socket) && socket.write(wire))),
    );
    const rig = await startRig({ upstream: server.url, rules });
    const answer = call(`${rig.url}/v1/chat/completions`, { body: BODY });
    await until(() => textOf(rig.feed.captures[0]?.response));
    sockets[0][hangUp]();
    expect(await answer).toMatchObject({ text: EVENT, complete });
    expect((await rig.ended()).outcome).toBe(outcome);
  });

  it('a client that leaves at any byte of its request leaves nothing open, and no part passes for the whole', async () => {
    const server = await startServer(() => {});
    const rig = await startRig({ upstream: server.url, rules });
    const head = 'POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n';
    const wire = `${head}f\r\n${BODY}\r\n0\r\n\r\n`;

    for (let stopAt = 0; stopAt < wire.length; stopAt++) {
      await once(connect(rig.port, '127.0.0.1').end(wire.slice(0, stopAt)).resume(), 'close');
      if (stopAt >= head.length) expect((await rig.ended(stopAt - head.length)).outcome).toBe('client-aborted');
    }
    expect(rig.feed.captures).toHaveLength(wire.length - head.length);
    expect(server.seen).toEqual([]);
  });

  it('a client that leaves at any byte of the reply stops the server', async () => {
    let [sendUpTo, stopped] = [-1, 0];
    const server = await startServer((response) => {
      response.on('close', () => stopped++);
      if (sendUpTo >= 0)
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(EVENT.slice(0, sendUpTo));
    });
    const rig = await startRig({ upstream: server.url, rules });

    for (let round = 0; sendUpTo <= EVENT.length; sendUpTo++, round++) {
      const sent = request(`${rig.url}/v1/chat/completions`, { method: 'POST', agent: false }).on('error', () => {});
      sent.end(BODY);
      await until(() => (sendUpTo < 0 ? server.seen[round] : rig.feed.captures[round]?.response));
      sent.destroy();
      await until(() => stopped > round);
      expect((await rig.ended(round)).outcome).toBe('client-aborted');
    }
  });
});

it.each(['http', 'https'])('passes on the refusal of an %s server that hangs up on a large request', async (scheme) => {
  const refuse = (socket) =>
    socket
      .setNoDelay()
      .on('error', () => {})
      .once('data', () => {
        socket.pause().write('HTTP/1.1 413 Too Large\r\nContent-Length: 3\r\n\r\nbig', () => socket.destroy());
      });
  const certificate = await privateCertificate();
  const server = await listen(
    scheme === 'http' ? createNetServer(refuse) : createTlsServer(certificate, refuse),
    scheme,
  );
  const rig = await startRig({ upstream: server.url, upstreamCa: certificate.caPath });
  const answer = await call(rig.url, { body: Buffer.alloc(3 * MIB), headers: { connection: 'keep-alive' } });
  // Only Linux is known to keep what had arrived before a reset.
  if (process.platform === 'linux') expect(answer).toMatchObject({ status: 413, text: 'big' });
  expect((await rig.ended()).outcome).not.toBe('client-aborted');
});

it('gives a 502 for a server that hangs up on a large request without a word', async () => {
  const server = await listen(createNetServer((socket) => socket.once('data', () => socket.destroy())));
  const rig = await startRig({ upstream: server.url });
  expect((await call(rig.url, { body: Buffer.alloc(3 * MIB) })).status).toBe(502);
});

it('stops every request that a client had pipelined when it leaves', async () => {
  const server = await startServer((response) => response.write('so far'));
  const rig = await startRig({ upstream: server.url });
  const client = connect(rig.port, '127.0.0.1');
  client.write('GET / HTTP/1.1\r\nhost: localhost\r\n\r\n'.repeat(3));
  await until(() => server.replies.length === 3);
  client.destroy();
  for (const at of [0, 1, 2]) expect((await rig.ended(at)).outcome).toBe('client-aborted');
  await until(() => server.replies.every((reply) => reply.destroyed));
});

describe('under load', () => {
  it('carries 500 streams at once, each to its own client', async () => {
    const open = [];
    const server = await startServer((response, { url }) => {
      response.write(`${url} begins,`);
      if (open.push(() => response.end(`${url} ends`)) === 500) for (const end of open) end();
    });
    const rig = await startRig({ upstream: server.url });
    const paths = Array.from({ length: 500 }, (_, at) => `/${at}`);
    const expected = paths.map((path) => `${path} begins,${path} ends`);

    const answers = await Promise.all(paths.map((path) => call(rig.url + path, { body: BODY })));

    expect(answers.map(({ text }) => text)).toEqual(expected);
    expect(rig.feed.captures.map(({ response }) => textOf(response)).sort()).toEqual(expected.sort());
  });

  it('pauses the server for a slow client, and loses nothing when the server then closes', async () => {
    let sent = 0;
    const blocks = function* () {
      for (; sent < 100; sent++) yield Buffer.alloc(MIB);
    };
    const server = await startServer((response) =>
      pipeline(Readable.from(blocks(), { objectMode: false }), response.setHeader('connection', 'close')),
    );
    const rig = await startRig({ upstream: server.url });
    const [response] = await once(request(rig.url).end(), 'response');
    for (let before = -1; before !== sent; ) {
      before = sent;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
    expect(sent).toBeLessThan(50);
    expect(await response.reduce((size, chunk) => size + chunk.length, 0)).toBe(100 * MIB);
  });

  it('passes a body past the size limit whole, and marks what it did not keep', async () => {
    const size = LIMITS.plainBodyBytes + MIB;
    const server = await startServer((response) => response.end(Buffer.alloc(size)));
    const rig = await startRig({ upstream: server.url });
    const answer = await call(`${rig.url}/archive`, { method: 'PUT', body: Buffer.alloc(size) });
    expect([server.seen[0].body.length, answer.body.length]).toEqual([size, size]);
    const capture = await rig.ended();
    for (const { body } of [capture.request, capture.response]) {
      expect([body.bytes.length, body.gaps.reduce((sum, gap) => sum + gap.size, 0)]).toEqual([size - MIB, MIB]);
    }
    expect(capture).toMatchObject({ outcome: 'complete', notes: [{ kind: 'unread' }] });
  });
});
