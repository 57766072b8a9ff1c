import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { CapturedRequest } from '../model/capture';
import { UserError } from '../model/errors';
import { headerValue, withoutHeaders } from '../model/headers';
import { serializeHead } from '../proxy/headers';
import { Destinations } from './destinations';
import { pageOf, sendAnswer, sendHead } from './http';
import type { Miss } from './miss';
import { type ReplayOptions, requestOf, Script } from './script';
import { serveUpgrade } from './socket';
import { nameOf, type Recorded } from './takes';

export interface ReplayServer {
  /** Its origin, with no path: `http://127.0.0.1:port`. */
  url: string;
  /** For an SDK's `fetch` option. Whichever host it is asked for, this server answers. */
  fetch: typeof fetch;
  /** The requests so far that matched nothing. */
  misses: Miss[];
  /** The exchanges that no request has asked for so far, such as `exchange 2 of a.midstream`. */
  unused(): string[];
  close(): Promise<void>;
}

/** Takes a request whose `url` is absolute if the client named the server, and only a path otherwise. */
export type Relay = (request: CapturedRequest, outgoing: ServerResponse) => Promise<void>;

/** What a server does besides replaying. */
export interface Extras {
  /** Takes the requests that the fixture cannot answer, which are then no misses. */
  record?: Relay;
  /** What to do about a miss. */
  advice?: string;
  /** Makes the server a proxy as well. */
  proxy?: {
    attach(server: Server, destinations: Destinations, exchanges: Recorded[]): void;
    /** Whether a request is none of the fixture's business. */
    passes(request: CapturedRequest): boolean;
    pass: Relay;
    passUpgrade(handshake: CapturedRequest, client: Socket): void;
  };
}

async function listen(server: Server, port = 0): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new UserError(`Port ${port} is in use. Choose another, or 0 for a free one.`)
      : error;
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Serves exchanges as a model server, on loopback. */
export async function serveExchanges(
  exchanges: Recorded[],
  options: ReplayOptions = {},
  { record, advice, proxy }: Extras = {},
): Promise<ReplayServer> {
  const script = new Script(exchanges, options, advice);
  const server = createServer({ noDelay: true });
  // Otherwise it may close an idle connection just as a slow test uses it again.
  server.keepAliveTimeout = 0;
  const url = await listen(server, options.port);
  const destinations = new Destinations(url, Boolean(proxy));

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const request = destinations.resolve(requestOf(incoming, await buffer(incoming)), incoming.socket);
    const page = pageOf(incoming);
    if (proxy?.passes(request)) return proxy.pass(request, outgoing);
    if (page === 'local' && incoming.method === 'OPTIONS') {
      sendHead(outgoing, 204, []);
      return void outgoing.end();
    }
    const answer = script.find(request);
    // A page from elsewhere must not spend the user's key, or write into a fixture.
    if (!answer && record && page !== 'foreign') return record(request, outgoing);
    return sendAnswer(answer ?? script.miss(request), outgoing, script.speed);
  }

  function upgrade(incoming: IncomingMessage, head: Buffer): void {
    const { socket, method, url: target, httpVersion } = incoming;
    const sent = requestOf(incoming);
    const protocol = headerValue(sent.headers, 'upgrade')?.toLowerCase();
    const request = destinations.resolve(sent, socket);
    if (protocol === 'websocket' && serveUpgrade(script, incoming, socket, head)) return;
    if (head.length > 0) socket.unshift(head);
    if (protocol !== 'h2c' && proxy?.passes(request)) proxy.passUpgrade(request, socket);
    // On 426, Codex falls back to HTTP at once.
    else if (protocol === 'websocket')
      socket.end('HTTP/1.1 426 Upgrade Required\r\nconnection: close\r\ncontent-length: 0\r\n\r\n');
    else {
      // Any other offer is declined. Node has let go of the request, so it is read again without.
      const headers = withoutHeaders(sent.headers, 'upgrade', 'http2-settings');
      socket.unshift(serializeHead(`${method} ${target} HTTP/${httpVersion}`, headers));
      server.emit('connection', socket);
      socket.resume();
    }
  }

  const sockets = new Set<Socket>();
  server.on('request', (incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  server.on('upgrade', (handshake, socket, head) => {
    try {
      upgrade(handshake, head);
    } catch {
      socket.destroy();
    }
  });
  server.on('connection', (socket) => {
    if (sockets.has(socket)) return;
    sockets.add(socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket)));
  });
  proxy?.attach(server, destinations, exchanges);
  return {
    url,
    fetch: destinations.fetch,
    misses: script.misses,
    unused: () => script.matcher.unused().map(nameOf),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
