import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import WebSocket from 'ws';
import { sse } from '../../support/model-server';
import { eventsOf } from './support/client';
import { assistant, user } from './support/messages';
import { CREATED, chunk, DONE, MESSAGE_START, named, ndjson, refusal } from './support/replies';
import { useEngine } from './support/rig';
import { replyFaults, unrepairable } from './support/tables';

const connect = useEngine();
const ERROR = { error: { code: 503, message: 'No slot is free' } };
const LLAMA = 'request (41000 tokens) exceeds the available context size (32768 tokens), try increasing it';
const VLLM =
  "This model's maximum context length is 4096 tokens. However, you requested 16 output tokens and your prompt contains at least 5000 input tokens";

function isHttpError(reply) {
  expect(reply.status).toBeGreaterThanOrEqual(500);
  expect(reply.text).toContain(ERROR.error.message);
}
const endsWith = (event: object) => (reply) => expect(eventsOf(reply.text).at(-1)).toMatchObject(event);
const marked = (message: string) => (reply) =>
  expect(JSON.parse(reply.text).error).toMatchObject({
    code: 'context_length_exceeded',
    message: expect.stringContaining(message),
  });
const failing = (rows: object) =>
  Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, { ...row, stillFails: true }]));

replyFaults(
  connect,
  failing({
    ...Object.fromEntries(
      ['chat', 'responses', 'anthropic', 'gemini', 'ollama'].map((api) => [
        `an error is the body of a 200: ${api}`,
        { api, reply: { json: api === 'ollama' ? { error: ERROR.error.message } : ERROR }, also: isHttpError },
      ]),
    ),
    'an error is the first event': {
      api: 'chat',
      reply: sse({ choices: [], ...ERROR }) + DONE,
      also: (reply) => expect(eventsOf(reply.text)).toEqual([ERROR]),
    },
    'a 200 has no body': { api: 'chat', reply: { body: '' }, also: (reply) => expect(reply.status).toBe(502) },
    'an error in a Responses stream has no type': {
      api: 'responses',
      reply: named(CREATED) + sse(ERROR),
      also: endsWith({ type: 'response.failed', response: { id: 'resp_4', error: { message: ERROR.error.message } } }),
    },
    'an error in an Anthropic stream has no name': {
      api: 'anthropic',
      reply: named(MESSAGE_START) + sse(ERROR),
      also: (reply) => expect(reply.text).toMatch(/event: error\ndata: .*No slot is free/),
    },
    'a chat stream stops with no finish reason and no end marker': {
      api: 'chat',
      reply: chunk(assistant('It is')),
      also: endsWith({ error: { message: expect.any(String) } }),
    },
    'llama.cpp words an overflow its own way': { api: 'chat', reply: refusal.llama(LLAMA, 400), also: marked(LLAMA) },
    'vLLM words an overflow its own way': { api: 'responses', reply: refusal.flat(VLLM), also: marked(VLLM) },
    'an overflow does not say that the prompt is too long': {
      api: 'anthropic',
      reply: refusal.llama(LLAMA, 400),
      also: (reply) => expect(JSON.parse(reply.text).error.message).toMatch(/prompt is too long.*41000/i),
    },
    'Google wraps an error in a list': {
      api: 'chat',
      reply: refusal.googleList('API key not valid.'),
      also: (reply) => expect(JSON.parse(reply.text)).toEqual(refusal.google('API key not valid.').json),
    },
  }),
);

unrepairable(connect, {
  'Ollama cuts a long prompt silently': {
    api: 'ollama',
    request: { messages: [user('The linker reports an undefined symbol. '.repeat(4000))] },
    reply: ndjson({
      message: assistant('Hm.'),
      done: true,
      done_reason: 'stop',
      prompt_eval_count: 4096,
      eval_count: 2,
    }),
    says: /4,?096/,
  },
});

test('a server has no WebSocket, and the client is told to fall back at once', async () => {
  const { engine, server, service, fix } = await connect('responses');
  server.answer = () => ({ status: 404, json: { detail: 'Not Found' } });
  async function upgrade() {
    const socket = new WebSocket(`${engine.proxy.replace('http', 'ws')}/v1/responses`);
    const [request, reply] = await once(socket, 'unexpected-response');
    request.destroy();
    return reply.statusCode;
  }

  expect(await upgrade()).toBe(404);
  const refused = await vi.waitUntil(
    async () => (await service.listExchanges({})).exchanges.find(({ findings }) => findings.length),
    20_000,
  );
  await fix(refused);
  expect(await upgrade()).toBe(426);
});
