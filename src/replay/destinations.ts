import { randomUUID } from 'node:crypto';
import type { CapturedRequest } from '../model/capture';
import { headerValue, withoutHeaders } from '../model/headers';

const TICKET_HEADER = 'x-midstream-ticket';

/** A test may put our `fetch` in the place of the global one. */
const realFetch = globalThis.fetch;

/** Knows which server a client meant, when its request came here instead. */
export class Destinations {
  /** Origins by a secret of each, so that only this process can name one in a header. */
  private readonly tickets = new Map<string, string>();
  private readonly tunnels = new WeakMap<object, string>();

  constructor(
    readonly ownUrl: string,
    private readonly isProxy: boolean,
  ) {}

  readonly fetch: typeof fetch = async (input, init) => {
    const request = new Request(input instanceof Request ? input : new URL(input, this.ownUrl), init);
    const { origin, pathname, search } = new URL(request.url);
    const ticket = randomUUID();
    const headers = new Headers(request.headers);
    headers.set(TICKET_HEADER, ticket);
    const { method, signal } = request;
    const body = request.body && (await request.arrayBuffer());
    this.tickets.set(ticket, origin);
    // A redirect that was followed would leave for the real server.
    const sending = realFetch(this.ownUrl + pathname + search, { method, headers, body, signal, redirect: 'manual' });
    return sending.finally(() => this.tickets.delete(ticket));
  };

  /** Requests on this connection are meant for that origin. */
  addTunnel(socket: object, origin: string): void {
    this.tunnels.set(socket, origin);
  }

  /** The request with an absolute URL if it was meant for another server, and with only its path otherwise. */
  resolve(request: CapturedRequest, socket: object): CapturedRequest {
    const [, named, path = ''] = /^(https?:\/\/[^/?]*)?(.*)$/is.exec(request.url.replace(/^ws/i, 'http')) ?? [];
    const ticketed = this.tickets.get(headerValue(request.headers, TICKET_HEADER) ?? '');
    const origin = ticketed ?? this.tunnels.get(socket) ?? (this.isProxy ? named : undefined);
    const isOwn = origin === undefined || origin.toLowerCase().replace('localhost', '127.0.0.1') === this.ownUrl;
    return { ...request, url: isOwn ? path : origin + path, headers: withoutHeaders(request.headers, TICKET_HEADER) };
  }
}
