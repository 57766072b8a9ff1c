import type { ClientHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import { endpointOf } from '../addresses';
import { basicAuthOf } from '../headers';
import { urlOf } from '../targets';
import { Connection, StaleConnection } from './connection';
import type { Dialer } from './dialer';
import { codeOf } from './failures';
import { openSession, sendOverHttp2 } from './http2';
import type { Outgoing, ServerReply } from './server-reply';

const refusesProtocol = (error: unknown): boolean => codeOf(error).endsWith('NO_APPLICATION_PROTOCOL');

/** Sends requests over kept connections. It never follows a redirect, or times a reply out. */
export class Upstream {
  private readonly connections = new Set<Connection>();
  private readonly idle = new Map<string, Set<Connection>>();
  private readonly sessions = new Map<string, Promise<ClientHttp2Session | null>>();
  private retired = false;

  constructor(readonly dialer: Dialer) {}

  /**
   * Resolves at the reply's head. A server may close a kept connection just as a request is put on it, as llama.cpp does
   * after every stream. Only then, and only if it has not said a byte, is the request sent again, on a new connection.
   */
  async send(outgoing: Outgoing): Promise<ServerReply> {
    const { server, prefersHttp2 } = outgoing.target;
    const session = prefersHttp2 ? await this.sessionTo(server) : null;
    if (session) return sendOverHttp2(session, outgoing);
    try {
      return await (this.takeIdle(server) ?? this.connectionTo(server)).send(this.requestOf(outgoing), outgoing);
    } catch (error) {
      if (!(error instanceof StaleConnection)) throw error;
      const request = this.requestOf(outgoing);
      if (outgoing.body && !request.body) throw error.cause;
      outgoing.onResend?.();
      return this.connectionTo(server).send(request, outgoing);
    }
  }

  /** Lets exchanges in flight finish. */
  retire(): void {
    this.retired = true;
    for (const idle of this.idle.values()) for (const connection of idle) connection.close();
  }

  async destroy(): Promise<void> {
    for (const opening of this.sessions.values()) opening.then((session) => session?.destroy()).catch(() => {});
    await Promise.all([...this.connections].map((connection) => connection.destroy()));
  }

  private requestOf({ target, method, headers, body }: Outgoing): Dispatcher.DispatchOptions {
    const proxy = this.plainProxyFor(target.server);
    const basic = proxy && basicAuthOf(proxy);
    const flat = headers.flat();
    if (basic) flat.push('proxy-authorization', basic);
    const path = proxy ? urlOf(target) : target.path;
    return { path, method, headers: flat, body: body instanceof Uint8Array ? body : body?.stream() };
  }

  private takeIdle({ origin }: URL): Connection | undefined {
    const idle = this.idle.get(origin);
    const [connection] = idle ?? [];
    if (connection) idle?.delete(connection);
    return connection;
  }

  private connectionTo(server: URL): Connection {
    const { origin } = server;
    const connection = new Connection({
      origin,
      open: (servername) => this.connect(server, servername),
      onIdle: (idle) => {
        if (this.retired) idle.close();
        else this.idle.set(origin, (this.idle.get(origin) ?? new Set()).add(idle));
      },
      onGone: (gone) => {
        this.connections.delete(gone);
        this.idle.get(origin)?.delete(gone);
        if (!this.idle.get(origin)?.size) this.idle.delete(origin);
      },
    });
    this.connections.add(connection);
    return connection;
  }

  /** Null for a server that does not speak HTTP/2. */
  private async sessionTo(server: URL): Promise<ClientHttp2Session | null> {
    const kept = await this.sessions.get(server.origin)?.catch(() => null);
    if (kept && !kept.closed && !kept.destroyed) return kept;
    const opening = this.openHttp2(server);
    this.sessions.set(server.origin, opening);
    return opening;
  }

  private async openHttp2(server: URL): Promise<ClientHttp2Session | null> {
    const endpoint = endpointOf(server);
    const socket = await this.dialer.open(endpoint);
    if (server.protocol === 'http:') return openSession(server.origin, socket);
    try {
      return await openSession(server.origin, await this.dialer.secure(socket, endpoint.host, 'h2'));
    } catch (error) {
      if (refusesProtocol(error)) return null;
      throw error;
    }
  }

  /** Corporate proxies often allow CONNECT to port 443 alone, so plain HTTP goes to them as an absolute URL. */
  private plainProxyFor(server: URL): URL | null {
    return server.protocol === 'http:' ? this.dialer.proxyFor(endpointOf(server)) : null;
  }

  private async connect(server: URL, servername?: string): Promise<Socket> {
    const { dialer } = this;
    const endpoint = endpointOf(server);
    const proxy = this.plainProxyFor(server);
    if (proxy) return dialer.openProxy(proxy, endpoint);
    const socket = await dialer.open(endpoint);
    if (server.protocol === 'http:') return socket;
    const name = servername || endpoint.host;
    try {
      return await dialer.secure(socket, name);
    } catch (error) {
      if (!refusesProtocol(error)) throw error;
      // The server speaks HTTP/2 alone.
      return dialer.secure(await dialer.open(endpoint), name, 'h2');
    }
  }
}
