import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { call, rawCall } from '../testing/clients';
import { on, startRig, textOf } from '../testing/rig';
import { listen } from '../testing/servers';

const HEAD = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';
const framed = (data, extension = '') => `${data.length.toString(16)}${extension}\r\n${data}\r\n`;

/** Answers each request with the pieces in `plan`, each in a read of its own. */
async function scriptedServer() {
  const script = { plan: [], connections: 0 };
  const server = createServer({ noDelay: true }, (socket) => {
    script.connections++;
    socket.on('data', async () => {
      for (const piece of script.plan) {
        socket.write(piece);
        await nextTurn().then(nextTurn);
      }
    });
  });
  return Object.assign(script, await listen(server));
}

it('passes and records any chunks however they are cut, also data that looks like framing', async () => {
  const server = await scriptedServer();
  const rig = await startRig({ upstream: server.url });
  const word = fc.constantFrom('x', '\r\n', '1\r\nx\r\n', '0\r\n\r\n');
  const data = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(''));
  const chunks = fc.array(fc.tuple(data, fc.constantFrom('', '', ';a=b')), { maxLength: 8 });
  let exchange = 0;
  await fc.assert(
    fc.asyncProperty(chunks, fc.infiniteStream(fc.boolean()), async (parts, cuts) => {
      const lines = `${HEAD}${parts.map((part) => framed(...part)).join('')}0\r\n\r\n`.split(/(?<=\n)/);
      server.plan = lines
        .map((line) => (cuts.next().value ? `${line}|` : line))
        .join('')
        .split('|');
      const text = parts.map(([part]) => part).join('');
      expect(await call(rig.url)).toMatchObject({ text, complete: true });
      expect(textOf((await rig.ended(exchange++)).response)).toBe(text);
    }),
  );
  expect(server.connections).toBeLessThan(exchange);
});

describe('interim replies', () => {
  const FINAL = 'HTTP/1.1 200 OK\r\nContent-Length: 25\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n';
  const INTERIM = 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Processing\r\nX-Step: 1\r\n\r\nHTTP/1.1 100\r\n\r\n';

  it('give way to the final one, however they are cut', async () => {
    const server = await scriptedServer();
    const rig = await startRig({ upstream: server.url });
    const wire = INTERIM + FINAL;
    for (let cut = 1; cut < wire.length; cut += 3) {
      server.plan = [wire.slice(0, cut), wire.slice(cut)];
      expect(await call(rig.url)).toMatchObject({ status: 200, text: 'HTTP/1.1 100 Continue\r\n\r\n' });
    }
  });

  it('reach the client, except a 100 that it did not ask for', async () => {
    const server = await scriptedServer();
    server.plan = [INTERIM + FINAL];
    const rig = await startRig({ upstream: server.url });
    const got = await rawCall(rig.port, 'GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n');
    expect(got).toMatch(/^HTTP\/1.1 102 Processing\r\nX-Step: 1\r\n\r\nHTTP\/1.1 200 OK/);
  });
});

describe.each([
  ['with no rule on', []],
  ['with a rule on', on('rename-reply-reasoning')],
])('a kept connection that closes under a request, %s', (_, rules) => {
  /** Answers the first `answered` requests of all. On a kept connection it says `lastWords` and hangs up. */
  async function fickleRig(lastWords, answered = Number.POSITIVE_INFINITY, work = () => {}) {
    const bodies = [];
    const used = new WeakSet();
    const server = createHttpServer(async (request, response) => {
      const { socket } = request;
      bodies.push(await text(request));
      work();
      if (used.has(socket) || bodies.length > answered) socket.end(lastWords);
      else response.end('ok');
      used.add(socket);
    });
    const rig = await startRig({ upstream: (await listen(server)).url, rules });
    const post = (body) => call(`${rig.url}/v1/chat/completions`, { body });
    await post('{}');
    await rig.ended();
    return { rig, bodies, post };
  }

  it('is replaced, and the whole request is sent on the new one', async () => {
    const { rig, bodies, post } = await fickleRig('');
    const body = JSON.stringify({ messages: [{ role: 'user', content: 'x'.repeat(2_000_000) }] });
    expect(await post(body)).toMatchObject({ status: 200, text: 'ok' });
    expect(bodies.map((sent) => sent === body)).toEqual([false, true, true]);
    expect(textOf((await rig.ended(1)).request) === body).toBe(true);
    expect((await rig.ended(1)).notes).toMatchObject([{ kind: 'resent' }]);
  });

  it('is not, after the server has worked on the request for seconds', async () => {
    const realNow = performance.now.bind(performance);
    let worked = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => realNow() + worked);
    onTestFinished(() => clock.mockRestore());
    const { bodies, post } = await fickleRig('', undefined, () => {
      worked += 5000;
    });
    expect((await post('[]')).status).toBe(502);
    expect(bodies).toEqual(['{}', '[]']);
  });

  it.each(['H', 'HTTP/1.1 100 Continue\r\n\r\n', 'HTTP/1.1 200 OK\r\n'])('is not, after %j', async (lastWords) => {
    const { bodies, post } = await fickleRig(lastWords);
    expect((await post('[]')).status).toBe(502);
    expect(bodies).toEqual(['{}', '[]']);
  });

  it('is replaced once only', async () => {
    const { bodies, post } = await fickleRig('', 1);
    expect((await post('[]')).status).toBe(502);
    expect(bodies).toEqual(['{}', '[]', '[]']);
  });
});
