import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { Agent, type Dispatcher } from 'undici';
import type { HeaderList } from '../../model/headers';
import { endpointOf } from '../addresses';
import { basicAuthOf } from '../headers';
import { type Target, urlOf } from '../targets';
import type { Dialer } from './dialer';
import { ExpressLane } from './express-lane';
import { codeOf } from './failures';
import { hearingLastWords } from './last-words';

export const MAX_HEADER_BYTES = 256 * 1024;

export interface Outgoing {
  target: Target;
  method: string;
  headers: HeaderList;
  body: Uint8Array | Readable | null;
}

/** Sends requests over pooled connections. It never retries one, follows a redirect, or times a reply out. */
export class Upstream {
  private readonly agent = new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    maxHeaderSize: MAX_HEADER_BYTES,
    connect: ({ protocol, host, servername }, done) => {
      this.connect(new URL(`${protocol}//${host}`), servername).then(
        (socket) => done(null, hearingLastWords(socket)),
        (error: Error) => done(error, null),
      );
    },
  });

  constructor(readonly dialer: Dialer) {}

  dispatch({ target, method, headers, body }: Outgoing, handler: Dispatcher.DispatchHandler): void {
    const proxy = this.plainProxyFor(target.server);
    const basic = proxy && basicAuthOf(proxy);
    const flat = headers.flat();
    if (basic) flat.push('proxy-authorization', basic);
    const path = proxy ? urlOf(target) : target.path;
    // undici sends an idempotent request again when a kept connection turns out to be closed.
    this.agent.dispatch(
      { origin: target.server.origin, path, method, headers: flat, body, idempotent: false },
      handler,
    );
  }

  /** Lets exchanges in flight finish. */
  retire(): void {
    this.agent.close().catch(() => {});
  }

  destroy(): Promise<void> {
    return this.agent.destroy();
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
    if (server.protocol === 'http:') return new ExpressLane().connect((onread) => dialer.direct(endpoint, onread));
    const socket = await dialer.open(endpoint);
    const name = servername || endpoint.host;
    try {
      return await dialer.secure(socket, name);
    } catch (error) {
      if (!codeOf(error).endsWith('NO_APPLICATION_PROTOCOL')) throw error;
      // The server speaks HTTP/2 alone.
      return dialer.secure(await dialer.open(endpoint), name, 'h2');
    }
  }
}
