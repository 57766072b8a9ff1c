import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import type { Client, Dispatcher } from 'undici';
import { type HeaderList, headerValue } from '../../model/headers';
import { listHeaders, MAX_HEADER_BYTES, pairHeaders } from '../headers';
import { takeInterimReplies } from './interim';
import { hearingLastWords } from './last-words';
import { type Outgoing, ServerReply } from './server-reply';

/** Loading it takes a tenth of a second, which the start need not wait for. */
export const loadHttpClient = (): typeof Client => createRequire(__filename)('undici').Client;

/** A connection that the server had given up fails within a round trip. This much more allows for a busy machine. */
const STALE_WITHIN_MS = 1000;

/** A kept connection closed as a request was put on it, and the server had not said a byte. */
export class StaleConnection extends Error {
  constructor(override readonly cause: Error) {
    super(cause.message);
  }
}

export interface ConnectionParts {
  origin: string;
  open(servername?: string): Promise<Socket>;
  /** A reply has ended, so another request can follow. */
  onIdle(connection: Connection): void;
  onGone(connection: Connection): void;
}

/** One connection to a server, with one request at a time. It knows what undici's pool hides: whether it is new. */
export class Connection {
  private readonly client: Client;
  private socket: Socket | null = null;
  private served = 0;
  /** How long it took to open, which is at least a round trip. */
  private openingMs = 0;
  private busy = false;

  constructor(private readonly parts: ConnectionParts) {
    const HttpClient = loadHttpClient();
    this.client = new HttpClient(parts.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: ({ servername }, done) => {
        const began = performance.now();
        parts.open(servername).then(
          (socket) => {
            this.socket = socket;
            this.served = 0;
            this.openingMs = performance.now() - began;
            done(null, hearingLastWords(socket));
          },
          (error: Error) => done(error, null),
        );
      },
    });
    this.client.on('disconnect', () => {
      if (!this.busy) this.close();
    });
  }

  /** Resolves at the head of the final reply. */
  send(request: Dispatcher.DispatchOptions, { signal, now, onInterim }: Outgoing): Promise<ServerReply> {
    this.busy = true;
    return new Promise((resolve, reject) => {
      let reply: ServerReply | null = null;
      let mayBeStale = false;
      // No server begins its work before it has the whole request.
      let sentAt = request.body instanceof Readable ? Number.POSITIVE_INFINITY : now();
      if (request.body instanceof Readable)
        request.body.once('end', () => {
          sentAt = now();
        });
      let abort = (): void => {};
      const end = (ending: Parameters<ServerReply['finish']>[0]): void => {
        this.busy = false;
        signal.removeEventListener('abort', abort);
        if ('error' in ending || this.socket?.destroyed) this.close();
        else this.parts.onIdle(this);
        reply?.finish(ending);
      };
      const heard = (): void => {
        mayBeStale = false;
      };
      // With `idempotent`, undici would send the request again even after a part of its reply.
      this.client.dispatch(
        { ...request, idempotent: false },
        {
          onRequestStart: (controller) => {
            const { socket } = this;
            mayBeStale = this.served++ > 0 && !isHttp2(socket);
            if (socket && !isHttp2(socket)) takeInterimReplies(socket, heard, (head) => onInterim?.(head));
            abort = () => controller.abort(new Error('The client left.'));
            if (signal.aborted) abort();
            else signal.addEventListener('abort', abort);
          },
          onResponseStart(controller, status, grouped, statusText = '') {
            if (status < 200) return;
            // Only HTTP/1 gives headers in their own order and case.
            const { rawHeaders } = controller;
            const headers = Array.isArray(rawHeaders) ? pairHeaders(rawHeaders) : listHeaders(grouped);
            reply = new ServerReply({ status, statusText, headers }, controller, now);
            resolve(reply);
          },
          onResponseData: (_, chunk) => reply?.push(chunk),
          onResponseEnd: (_, trailers) => {
            // undici takes a reset for the proper end of such a reply.
            const error = this.socket?.errored;
            end(
              error && reply && endsWithConnection(reply.head.headers)
                ? { error }
                : { trailers: listHeaders(trailers) },
            );
          },
          onResponseError: (_, error) => {
            // undici holds even these to their `Content-Length`.
            const bodiless = reply?.head.status === 204 || reply?.head.status === 304;
            end(bodiless ? { trailers: [] } : { error });
            const isStale = mayBeStale && now() - sentAt < STALE_WITHIN_MS + this.openingMs;
            reject(isStale && !signal.aborted ? new StaleConnection(error) : error);
          },
        },
      );
    });
  }

  /** Lets a request in flight finish. */
  close(): void {
    this.parts.onGone(this);
    this.client.close().catch(() => {});
  }

  destroy(): Promise<void> {
    return this.client.destroy();
  }
}

const isHttp2 = (socket: Socket | null): boolean =>
  (socket as { alpnProtocol?: unknown } | null)?.alpnProtocol === 'h2';

const endsWithConnection = (headers: HeaderList): boolean =>
  headerValue(headers, 'content-length') === undefined &&
  !/chunked/i.test(headerValue(headers, 'transfer-encoding') ?? '');
