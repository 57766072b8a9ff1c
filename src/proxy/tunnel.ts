import { createServer as createHttp2Server } from 'node:http2';
import type { Socket } from 'node:net';
import { createSecureContext, createServer as createTlsServer } from 'node:tls';
import { messageOf } from '../model/errors';
import { authorityOf, type Endpoint, endpointOf, isThisMachine } from './addresses';
import { type Entrance, reportConnection } from './context';
import { http2Downstream } from './downstream';
import { forward } from './forward';
import { fromHttp2, pairHeaders } from './headers';
import { joinSockets } from './join-sockets';
import { firstWords, protocolOf } from './opening';
import { intercepts } from './setup';
import { callsItself } from './upstream/dialer';
import { codeOf, unreachable } from './upstream/failures';

/** A connection that is known to lead to one server. */
export interface Tunnel {
  server: URL;
  /** Whether a request has come through it. */
  used: boolean;
}

/** Hands a connection back to the listener's HTTP/1.1 server. */
export type ServeHttp1 = (socket: Socket, tunnel: Tunnel) => void;

const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';
/** A client that hangs up this soon after the handshake has judged the certificate. A later one was merely idle. */
const VERDICT_MS = 2000;

const nameOf = (endpoint: Endpoint): string => authorityOf(endpoint).replace(/:443$/, '');

/** Answers a CONNECT. Rejects with a Refusal if the client should get an error instead. */
export async function openTunnel(
  entrance: Entrance,
  socket: Socket,
  endpoint: Endpoint,
  serveHttp1: ServeHttp1,
): Promise<void> {
  const { context, run } = entrance;
  if (isThisMachine(endpoint.host) && context.ownPorts.get(endpoint.port) === 'page') throw callsItself(endpoint);
  if (!intercepts(context.setup, run, endpoint)) {
    const server = await dial(entrance, endpoint);
    socket.write(ESTABLISHED);
    joinSockets(socket, server);
    reportConnection(entrance, 'tunnelled', nameOf(endpoint), 'Passed on unread, since it is not a known model host.');
    return;
  }
  socket.write(ESTABLISHED);
  const server = new URL(`http://${authorityOf(endpoint)}`);
  await serve(entrance, socket, { server, used: false }, serveHttp1);
}

/** Reads what a tunnel carries if that is HTTP, with or without TLS, and passes anything else on. */
async function serve(entrance: Entrance, socket: Socket, tunnel: Tunnel, serveHttp1: ServeHttp1): Promise<void> {
  const endpoint = endpointOf(tunnel.server);
  const decrypted = tunnel.server.protocol === 'https:';
  const reachServer = async (): Promise<Socket> => {
    const plain = await dial(entrance, endpoint);
    return decrypted ? entrance.context.setup.upstream.dialer.secure(plain, endpoint.host, null) : plain;
  };
  const passOn = (server: Socket): void => {
    tunnel.used = true;
    joinSockets(socket, server);
    reportConnection(entrance, 'tunnelled', nameOf(endpoint), 'Passed on unread, since it is not HTTP.');
  };
  try {
    const opening = await firstWords(socket, reachServer);
    if (!opening) return;
    if ('server' in opening) return passOn(opening.server);
    const protocol = protocolOf(opening);
    if (protocol === 'tls' && !decrypted) await decrypt(entrance, socket, endpoint, serveHttp1);
    else if (protocol === 'http/2') serveHttp2(entrance, socket, tunnel);
    else if (protocol === 'http/1') serveHttp1(socket, tunnel);
    else passOn(await reachServer());
  } catch (error) {
    socket.destroy();
    reportConnection(entrance, 'refused', nameOf(endpoint), messageOf(error));
  }
}

function dial({ context }: Entrance, endpoint: Endpoint): Promise<Socket> {
  return context.setup.upstream.dialer.open(endpoint).catch((error) => {
    throw unreachable(nameOf(endpoint), error);
  });
}

async function decrypt(entrance: Entrance, socket: Socket, endpoint: Endpoint, serveHttp1: ServeHttp1): Promise<void> {
  const { authority } = entrance.context;
  const tunnel = { server: new URL(`https://${authorityOf(endpoint)}`), used: false };
  const failed = (what: string): void => {
    const detail = `${what} It probably does not trust Midstream's CA, ${authority.path}.`;
    reportConnection(entrance, 'handshake-failed', nameOf(endpoint), detail);
  };
  // A client that connects to an address sends no name, so the certificate follows the CONNECT unless it does.
  const server = createTlsServer({
    ...(await authority.leafFor(endpoint.host)),
    ALPNProtocols: ['h2', 'http/1.1'],
    SNICallback(name, done) {
      if (name.toLowerCase() === endpoint.host) done(null);
      else authority.leafFor(name).then((leaf) => done(null, createSecureContext(leaf)), done);
    },
  });
  server.once('tlsClientError', (error, secured) => {
    secured.destroy();
    failed(`The client broke off the TLS handshake (${codeOf(error) || error.message}).`);
  });
  server.once('secureConnection', (secured) => {
    // Node's own clients finish a TLS 1.3 handshake before they look at the certificate.
    const securedAt = Date.now();
    secured.on('error', () => secured.destroy());
    secured.once('close', () => {
      if (!tunnel.used && Date.now() - securedAt < VERDICT_MS)
        failed('The client hung up right after the TLS handshake.');
    });
    if (secured.alpnProtocol === 'h2') serveHttp2(entrance, secured, tunnel);
    else if (secured.alpnProtocol) serveHttp1(secured, tunnel);
    else void serve(entrance, secured, tunnel, serveHttp1);
  });
  // A half-closed socket would leave a broken-off handshake waiting.
  socket.allowHalfOpen = false;
  if (!socket.destroyed) server.emit('connection', socket);
}

function serveHttp2(entrance: Entrance, socket: Socket, tunnel: Tunnel): void {
  // The default of 10 MB a session is less than a few large requests, and the default window makes uploads crawl.
  const server = createHttp2Server({ maxSessionMemory: 512, settings: { initialWindowSize: 1024 * 1024 } });
  server.on('session', (session) => session.setLocalWindowSize(16 * 1024 * 1024));
  server.on('stream', (stream, headers, _flags, raw: string[] = []) => {
    tunnel.used = true;
    stream.on('error', () => {});
    const prefersHttp2 =
      tunnel.server.protocol === 'http:' || /^application\/grpc(?!-web)/.test(headers['content-type'] ?? '');
    forward(
      entrance,
      { server: tunnel.server, path: headers[':path'] ?? '', route: null, keepsHost: true, prefersHttp2 },
      {
        transport: 'h2',
        method: headers[':method'] ?? 'GET',
        headers: fromHttp2(pairHeaders(raw)),
        body: stream.endAfterHeaders ? null : stream,
        connection: stream,
        client: http2Downstream(stream),
      },
    );
  });
  socket.allowHalfOpen = false;
  server.emit('connection', socket);
}
