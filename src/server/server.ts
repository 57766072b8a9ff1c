import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { messageOf, UserError } from '../model/errors';
import type { Call } from '../service/service';
import { MAX_BODY_BYTES, serveCall } from './api';
import { bearerOf, checkSource, checkToken, type Refusal } from './guard';
import { type Feed, serveLive } from './live-socket';
import { PLAIN_TEXT, serveFile } from './page';
import { refuse, respond } from './respond';

export interface PageServerOptions {
  port: number;
  token: string;
  pageDir: string;
  call: Call;
  feed: Feed;
  maxBodyBytes?: number;
}

export interface PageServer {
  port: number;
  close(): Promise<void>;
}

const MAX_WATCH_BYTES = 1024;

function targetOf({ url = '' }: IncomingMessage): { path: string; token: string | null } {
  const [path = '', query] = url.split('?', 2);
  return { path, token: new URLSearchParams(query).get('token') };
}

async function serve(request: IncomingMessage, response: ServerResponse, options: PageServerOptions): Promise<void> {
  const { path, token } = targetOf(request);
  const foreign = checkSource(request);
  if (foreign) return refuse(response, foreign);
  if (path.startsWith('/api/')) {
    const refusal = checkToken(bearerOf(request), options.token);
    if (refusal) return refuse(response, refusal);
    if (request.method !== 'POST') return refuse(response, { status: 405, message: 'The API takes POST.' });
    const run = (argument: unknown, signal: AbortSignal): Promise<unknown> =>
      options.call(path.slice('/api/'.length), argument, signal);
    return serveCall(request, response, run, options.maxBodyBytes ?? MAX_BODY_BYTES);
  }
  // The page's script and styles are the same for everyone, and a browser asks for them with no token.
  const name = path.slice(1) || 'index.html';
  const refusal = name === 'index.html' && checkToken(token, options.token);
  if (refusal) return respond(response, refusal.status, PLAIN_TEXT, refusal.message);
  return serveFile(response, options.pageDir, name);
}

function checkUpgrade(request: IncomingMessage, expected: string): Refusal | null {
  const { path, token } = targetOf(request);
  const misplaced = path === '/api/live' ? null : { status: 404, message: 'Not found.' };
  return checkSource(request) ?? checkToken(token, expected) ?? misplaced;
}

function listenError(error: unknown, port: number): UserError {
  const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  const cause = taken ? 'is in use by another program' : `cannot be used (${messageOf(error)})`;
  return new UserError(`Port ${port} ${cause}. Choose another for the page with --ui-port, or 0 for any free one.`);
}

/** Serves the page, its API and its live patches, on loopback only. */
export async function startPageServer(options: PageServerOptions): Promise<PageServer> {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_WATCH_BYTES });
  // A long keep-alive, so that a client never reuses a connection just as it is being closed.
  const server = createServer({ noDelay: true, keepAliveTimeout: 120_000 }, (request, response) => {
    void serve(request, response, options);
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const refusal = checkUpgrade(request, options.token);
    if (!refusal) sockets.handleUpgrade(request, socket, head, (live) => serveLive(live, options.feed));
    else
      socket.end(`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\nconnection: close\r\n\r\n`, () =>
        socket.destroy(),
      );
  });
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw listenError(error, options.port);
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      for (const live of sockets.clients) live.terminate();
      const closed = once(server, 'close');
      server.close();
      server.closeAllConnections();
      await closed;
    },
  };
}
