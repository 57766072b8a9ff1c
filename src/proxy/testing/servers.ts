import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import {
  type AddressInfo,
  connect,
  createServer as createNetServer,
  type Server as NetServer,
  type Socket,
} from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createLeaf, createRoot, type KeyedCertificate } from '../tls/certificates';
import { tempFolder } from './rig';

export interface Listening {
  url: string;
  port: number;
}

export interface ModelServer extends Listening {
  server: Server;
  seen: (Pick<IncomingMessage, 'method' | 'url' | 'headers' | 'rawHeaders'> & { body: Buffer })[];
  /** For a test that writes the reply itself. */
  replies: ServerResponse[];
}

type Respond = (response: ServerResponse, request: IncomingMessage) => unknown;

/** Listens on a free loopback port until the test ends. */
export async function listen(server: NetServer, scheme = 'http'): Promise<Listening> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address() as AddressInfo;
  return { url: `${scheme}://127.0.0.1:${port}`, port };
}

/** A server that reads each request whole and keeps it, and then responds. */
export async function startServer(
  respond: Respond = (response) => response.end('ok'),
  tls?: KeyedCertificate,
): Promise<ModelServer> {
  const seen: ModelServer['seen'] = [];
  const replies: ServerResponse[] = [];
  const server = tls ? createHttpsServer(tls) : createServer();
  server.on('request', async (request, response) => {
    const body = await buffer(request).catch(() => null);
    if (!body) return;
    seen.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      rawHeaders: request.rawHeaders,
      body,
    });
    replies.push(response);
    respond(response, request);
  });
  return { ...(await listen(server, tls ? 'https' : 'http')), server, seen, replies };
}

/** A certificate for `host` from a CA of its own, and the path of that CA. */
export async function privateCertificate(host = '127.0.0.1'): Promise<KeyedCertificate & { caPath: string }> {
  const root = await createRoot();
  const caPath = join(tempFolder(), 'private-ca.pem');
  writeFileSync(caPath, root.cert);
  return { ...(await createLeaf(root, host)), caPath };
}

/** A port on which nothing listens. A client holds it until the test ends, so that no server is given it. */
export async function closedPort(): Promise<Listening> {
  const peer = await listen(createNetServer());
  const holder = connect({ host: '127.0.0.1', port: peer.port, localAddress: '127.0.0.1' }).on('error', () => {});
  await once(holder, 'connect');
  const { port } = holder.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port };
}

/** A corporate proxy that leads every CONNECT to one loopback port, so that tests can use any host name. */
export async function startCorporateProxy(port: number): Promise<ModelServer & { connects: IncomingMessage[] }> {
  const proxy = await startServer((response) => response.end('from the corporate proxy'));
  const connects: IncomingMessage[] = [];
  proxy.server.on('connect', (request, socket) => {
    connects.push(request);
    if (request.url?.startsWith('blocked.')) return void socket.end('HTTP/1.1 403 Blocked By Policy\r\n\r\n');
    const server = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(server).pipe(socket);
  });
  return { ...proxy, connects };
}
