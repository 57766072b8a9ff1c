import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export const sse = (data: unknown) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

export const chatChunk = (delta: object, finish: string | null = null) =>
  sse({
    id: 'chatcmpl-1',
    object: 'chat.completion.chunk',
    created: 1,
    model: 'm',
    choices: [{ index: 0, delta, finish_reason: finish }],
  });

/** A whole Chat Completions stream with these deltas. */
export const chatStream = (...deltas: object[]) => [
  ...deltas.map((delta, at) => chatChunk(at ? delta : { role: 'assistant', ...delta })),
  chatChunk({}, deltas.some((delta) => 'tool_calls' in delta) ? 'tool_calls' : 'stop'),
  sse('[DONE]'),
];

/** An iterable is streamed piece by piece, so a generator can wait between pieces. */
type Answer = Iterable<string> | AsyncIterable<string> | { status?: number; json: unknown };

/** A scripted server on loopback. `received` holds each request's URL, headers and body text. */
export async function modelServer(answer: (body: string, request: IncomingMessage) => Answer | Promise<Answer>) {
  const received = [];
  const respond = async (request: IncomingMessage, response: ServerResponse) => {
    const body = await text(request);
    received.push({ url: request.url, headers: request.headers, body });
    const reply = await answer(body, request);
    if ('json' in reply) {
      response.writeHead(reply.status ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(reply.json));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    for await (const piece of reply) response.write(piece);
    response.end();
  };
  const server = createServer((request, response) => respond(request, response).catch(() => response.destroy()));
  // Otherwise it may close an idle connection just as the proxy uses it again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received, close };
}

/** Posts JSON and reads the whole reply. */
export async function post(url: string, body: unknown, headers: Record<string, string> = {}) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
  const response = await fetch(url, { ...init, body: typeof body === 'string' ? body : JSON.stringify(body) });
  return { status: response.status, headers: response.headers, text: await response.text() };
}
