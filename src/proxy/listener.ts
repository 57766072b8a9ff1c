import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiOfUrl } from '../apis';
import { parseUrl } from '../model/base-url';
import { messageOf, UserError } from '../model/errors';
import { withoutHeaders } from '../model/headers';
import { authorityOf, endpointOf, isThisMachine, isUnspecified, parseAuthority } from './addresses';
import { type Entrance, reportConnection } from './context';
import { type Downstream, http1Downstream, refuse, socketDownstream } from './downstream';
import { forward } from './forward';
import { refuseForeignHost, refuseWebPages, requirePassword, withoutPassword } from './guards';
import { MAX_HEADER_BYTES, pairHeaders, serializeHead } from './headers';
import { Refusal } from './refusal';
import { absoluteTarget, plainTarget, type Target } from './targets';
import { openTunnel, type Tunnel } from './tunnel';
import { codeOf } from './upstream/failures';
import { relayUpgrade } from './websocket/upgrade';

export interface ListenOptions {
  host: string;
  port: number;
  /** Clients wait until this resolves. */
  ready?: Promise<void>;
}

/** One socket that does not close must not keep the engine from stopping. */
const CLOSE_PATIENCE_MS = 2000;

const LISTEN_FAILURES: Record<string, (options: ListenOptions) => string> = {
  EADDRINUSE: ({ port }) =>
    `Port ${port} is already in use, perhaps by another Midstream. Choose another with --port, or let --port 0 pick one.`,
  EACCES: ({ port }) => `This user may not listen on port ${port}. Choose another with --port.`,
  EADDRNOTAVAIL: ({ host }) => `${host} is not an address of this machine.`,
};

/** One port that takes every way in: plain paths, absolute URLs, CONNECT and upgrades. */
export class Listener {
  url = '';
  port = 0;
  private waitFor: Promise<void> | undefined;
  private readonly sockets = new Set<Socket>();
  private readonly tunnels = new WeakMap<Socket, Tunnel>();
  private readonly server = createServer({
    // An upload may take any time, and an agent may be quiet for as long as its tool runs.
    requestTimeout: 0,
    keepAliveTimeout: 0,
    maxHeaderSize: MAX_HEADER_BYTES,
    // One read of a busy stream then fits in the socket's buffer, and does not pause the server.
    highWaterMark: 256 * 1024,
  });

  constructor(
    private readonly entrance: Entrance,
    private readonly options: ListenOptions,
  ) {
    this.waitFor = options.ready?.then(() => {
      this.waitFor = undefined;
    });
    this.server
      .on('connection', (socket) => this.track(socket))
      .on('request', (request, response) => this.onRequest(request, response))
      .on('connect', (request, _, head) => this.onConnect(request, head))
      .on('upgrade', (request, _, head) => this.onUpgrade(request, head));
  }

  async listen(): Promise<this> {
    const { host, port } = this.options;
    try {
      await once(this.server.listen({ host, port, backlog: 2048 }), 'listening');
    } catch (error) {
      const known = LISTEN_FAILURES[codeOf(error)]?.(this.options);
      throw new UserError(known ?? `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
    }
    this.port = (this.server.address() as AddressInfo).port;
    this.url = `http://${authorityOf({ host: isUnspecified(host) ? '127.0.0.1' : host, port: this.port })}`;
    this.entrance.context.ownPorts.set(this.port, 'proxy');
    return this;
  }

  /** Resolves when every connection is closed, and so every exchange on one has ended. */
  async close(): Promise<void> {
    this.server.close();
    // Newest first, so that a TLS socket goes before the one under it. Otherwise it may never report its closing.
    const closing = [...this.sockets]
      .reverse()
      .map((socket) => new Promise((closed) => socket.once('close', closed).destroy()));
    await Promise.race([Promise.all(closing), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
    await new Promise((resolve) => setImmediate(resolve));
    this.entrance.context.ownPorts.delete(this.port);
  }

  private track(socket: Socket): void {
    if (this.sockets.has(socket)) return;
    this.sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => this.sockets.delete(socket));
  }

  private onRequest(request: IncomingMessage, response: ServerResponse): void {
    const client = http1Downstream(response);
    void this.attempt(request, client, () => {
      const hasBody = 'transfer-encoding' in request.headers || Number(request.headers['content-length']) > 0;
      forward(this.entrance, this.targetOf(request), {
        transport: 'http/1.1',
        method: request.method ?? 'GET',
        headers: pairHeaders(request.rawHeaders),
        body: hasBody ? request : null,
        connection: request.socket,
        client,
      });
    });
  }

  private onConnect(request: IncomingMessage, head: Buffer): void {
    const { socket, url = '' } = request;
    if (head.length) socket.unshift(head);
    void this.attempt(request, socketDownstream(socket), () => {
      this.admit(request);
      const endpoint = parseAuthority(url);
      if (!endpoint) throw new Refusal(400, 'CONNECT takes a host and a port.');
      return openTunnel(this.entrance, socket, endpoint, (inner, tunnel) => {
        this.tunnels.set(inner, tunnel);
        this.serveAgain(inner);
      });
    });
  }

  private onUpgrade(request: IncomingMessage, head: Buffer): void {
    const { socket, method, url, httpVersion } = request;
    if (head.length) socket.unshift(head);
    if (request.headers.upgrade?.toLowerCase() === 'h2c') {
      // An offer of HTTP/2 may be declined, but Node has already let go of the request, so it is read again without.
      const headers = withoutHeaders(pairHeaders(request.rawHeaders), 'upgrade');
      socket.unshift(serializeHead(`${method} ${url} HTTP/${httpVersion}`, headers));
      this.serveAgain(socket);
    } else {
      const relay = (): Promise<void> => relayUpgrade(this.entrance, this.targetOf(request), request);
      void this.attempt(request, socketDownstream(socket), relay);
    }
  }

  private serveAgain(socket: Socket): void {
    this.server.emit('connection', socket);
    socket.resume();
  }

  private admit({ url = '', headers }: IncomingMessage): void {
    const { context, run } = this.entrance;
    if (context.password && !run) requirePassword(context.password, url, headers);
  }

  /** Applies the guards, and says where the request goes. */
  private targetOf(request: IncomingMessage): Target {
    const { socket, url = '' } = request;
    const tunnel = this.tunnels.get(socket);
    if (tunnel) tunnel.used = true;
    else this.admit(request);
    const named = url.startsWith('/') ? null : absoluteTarget(url);
    const path = named?.path ?? url;
    const target = tunnel ? { server: tunnel.server, path, route: null, keepsHost: true } : named;
    // An agent may have Midstream both as its proxy and as its base URL.
    return target && !this.isOwnListener(target.server) ? target : this.resolvePlain(path, request);
  }

  private isOwnListener(server: URL): boolean {
    const { host, port } = endpointOf(server);
    return server.protocol === 'http:' && isThisMachine(host) && this.entrance.context.ownPorts.get(port) === 'proxy';
  }

  private resolvePlain(path: string, { headers }: IncomingMessage): Target {
    const { context, run } = this.entrance;
    const { password, setup } = context;
    refuseWebPages(headers);
    // A page that has pointed its name here does not know the password, and other machines use names of their own.
    if (!password || run) refuseForeignHost(headers);
    const plain = password ? withoutPassword(path, password) : path;
    return plainTarget(plain, run?.upstream ?? setup.settings.upstream, setup.settings.routes);
  }

  /** Runs `work`. If it refuses the request, the client and the window are both told why. */
  private async attempt(request: IncomingMessage, client: Downstream, work: () => unknown): Promise<void> {
    try {
      if (this.waitFor) await this.waitFor;
      if (!request.socket.destroyed) await work();
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal(500, `Midstream failed: ${messageOf(error)}`);
      const { url = '', headers, method } = request;
      refuse(client, refusal, apiOfUrl(url.startsWith('/') ? this.url + url : url));
      const named = method === 'CONNECT' ? `https://${url}` : (headers.origin ?? `http://${headers.host}`);
      reportConnection(this.entrance, 'refused', parseUrl(named)?.host ?? '', refusal.message);
    }
  }
}
