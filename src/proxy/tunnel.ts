import { createServer as createHttp2Server } from 'node:http2';
import type { Socket } from 'node:net';
import { createSecureContext, createServer as createTlsServer } from 'node:tls';
import { messageOf } from '../model/errors';
import { authorityOf, type Endpoint, isThisMachine } from './addresses';
import { type Entrance, reportConnection } from './context';
import { http2Downstream } from './downstream';
import { forward } from './forward';
import { fromHttp2, pairHeaders } from './headers';
import { intercepts } from './setup';
import { splice } from './splice';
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
const TLS_HANDSHAKE = 0x16;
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
    splice(socket, server);
    reportConnection(entrance, 'tunnelled', nameOf(endpoint), 'Passed on unread, since it is not a known model host.');
    return;
  }
  socket.write(ESTABLISHED);
  const opening = await peek(socket);
  if (!opening) return;
  const plain = { server: new URL(`http://${authorityOf(endpoint)}`), used: false };
  try {
    if (opening.charCodeAt(0) === TLS_HANDSHAKE) await decrypt(entrance, socket, endpoint, serveHttp1);
    else if (opening.startsWith('PRI *')) serveHttp2(entrance, socket, plain);
    else if (/^([A-Z-]+ ?$|[A-Z-]+ (\/|http))/.test(opening)) serveHttp1(socket, plain);
    else {
      splice(socket, await dial(entrance, endpoint));
      reportConnection(entrance, 'tunnelled', nameOf(endpoint), 'Passed on unread, since it is neither HTTP nor TLS.');
    }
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

/** The first few bytes, which stay on the socket. Null if the client leaves without sending any. */
function peek(socket: Socket): Promise<string | null> {
  return new Promise((resolve) => {
    const leave = (): void => void socket.destroy();
    socket.once('end', leave).once('close', () => resolve(null));
    socket.once('data', (bytes: Buffer) => {
      socket.off('end', leave).pause().unshift(bytes);
      resolve(bytes.toString('latin1', 0, 24));
    });
    socket.resume();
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
    else serveHttp1(secured, tunnel);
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
    forward(
      entrance,
      { server: tunnel.server, path: headers[':path'] ?? '', route: null, keepsHost: true },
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
