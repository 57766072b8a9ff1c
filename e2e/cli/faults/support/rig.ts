import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { setImmediate as tick } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { serve } from '../../../support/midstream';
import { post } from '../../../support/model-server';
import { ASK, assistant, gemini, responses, text } from './messages';
import { candidate, completion, message, type Reply, response } from './replies';

/** For each API: its path, a small request, and a healthy answer. */
export const APIS = {
  chat: { path: '/v1/chat/completions', request: { model: 'm', messages: [ASK] }, ok: completion(assistant('A tab.')) },
  responses: {
    path: '/v1/responses',
    request: { model: 'm', input: [ASK] },
    ok: { json: response([responses.message('msg_4', 'A tab.')]) },
  },
  anthropic: {
    path: '/v1/messages?beta=true',
    request: { model: 'm', max_tokens: 16000, messages: [ASK] },
    ok: { json: message([text('A tab.')]) },
  },
  gemini: {
    path: '/v1beta/models/m:generateContent',
    request: { contents: [gemini.ask] },
    ok: { json: candidate({ text: 'A tab.' }) },
  },
  ollama: {
    path: '/api/chat',
    request: { model: 'm', messages: [ASK] },
    ok: { json: { message: assistant('A tab.'), done: true, done_reason: 'stop' } },
  },
  bedrock: {
    path: '/model/m/converse',
    request: { messages: [{ role: 'user', content: [{ text: ASK.content }] }] },
    ok: { json: { output: { message: assistant([{ text: 'A tab.' }]) }, stopReason: 'end_turn' } },
  },
};
export type ApiName = keyof typeof APIS;

/** Bytes a write: events and characters arrive cut at odd places. */
const STEP = 61;

async function mockServer() {
  const mock = { answer: (_body: string): Reply => '', body: '', headers: {}, url: '' };
  const server = createServer(async (request, out) => {
    Object.assign(mock, { body: await readAll(request), headers: request.headers });
    const answer = mock.answer(mock.body);
    const reply = typeof answer === 'string' ? { type: 'text/event-stream', body: answer } : answer;
    const bytes = Buffer.from(reply.body ?? JSON.stringify(reply.json));
    out.writeHead(reply.status ?? 200, { 'content-type': reply.type ?? 'application/json' });
    for (let at = 0; at < bytes.length; at += STEP, await tick()) out.write(bytes.subarray(at, at + STEP));
    out.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(mock, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

/** One engine for the file. Each test calls the result to get its own server, an empty store and no rule. */
export function useEngine() {
  let engine;
  beforeAll(async () => {
    engine = await serve();
  });
  afterAll(() => engine.stop());

  return async function connect(api: ApiName) {
    const { service } = engine;
    const server = await mockServer();
    await service.updateSettings({ upstream: server.url, rules: [] });
    const session = await service.newSession({});
    onTestFinished(async () => {
      await service.newSession({});
      await service.deleteSession({ id: session.id });
    });
    let count = 0;

    async function recorded() {
      const { exchanges } = await service.listExchanges({ filter: { session: session.id } });
      expect(exchanges[count - 1]?.outcome ?? 'open').not.toBe('open');
      return service.getExchange({ id: exchanges[count - 1].id });
    }

    /** Gives the exchange as recorded, with the request that the server got and the reply that the client got. */
    async function send(fields: object, answer: Reply | ((body: string) => Reply) = APIS[api].ok, headers = {}) {
      server.answer = typeof answer === 'function' ? answer : () => answer;
      const sent = { ...APIS[api].request, ...fields };
      const reply = await post(engine.proxy + APIS[api].path, sent, headers);
      count++;
      const exchange = await vi.waitFor(recorded, { timeout: 20_000, interval: 15 });
      return { ...exchange, sent, reply, arrived: JSON.parse(server.body), arrivedHeaders: server.headers };
    }

    /** Does what `midstream fix` does, and gives the ids of the findings that it should clear. */
    async function fix(exchange, lossy = false) {
      const { enabled } = await service.fix({ id: exchange.id, lossy });
      expect(enabled, `a fix among ${JSON.stringify(exchange.findings)}`).not.toEqual([]);
      return exchange.findings
        .filter((found) => found.fix?.every((step) => lossy || !step.lossy))
        .map((found) => found.id);
    }

    return { send, fix, service, engine, server };
  };
}
export type Connect = ReturnType<typeof useEngine>;

/** Fails if a fixed finding is back, if anything else is wrong, or if a rule threw. */
export function expectCleared(exchange, fixed: string[]) {
  expect(exchange.findings.filter(({ id, severity }) => fixed.includes(id) || severity === 'error')).toEqual([]);
  expect(exchange.notes).toEqual([]);
}
