import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { errorBody } from '../apis';
import type { Api } from '../model/capture';
import { type HeaderList, headerValue, withHeader } from '../model/headers';
import type { ExchangeCopy, Head } from './exchange-copy';
import { endToEnd, forHttp2, serializeHead } from './headers';
import type { Refusal } from './refusal';

/** The way back to a client, whatever its protocol. */
export interface Downstream {
  /** Passes on a 1xx reply, where the protocol has them. */
  interim?(head: Head): void;
  head(head: Head): void;
  /** False asks for a pause until the client has caught up. */
  write(bytes: Uint8Array): boolean;
  /** Trailers are dropped where the reply's framing has no place for them. */
  end(trailers?: HeaderList): void;
  /** Sends what was written and then breaks the reply off, so that it cannot pass for whole. */
  cut(): void;
  onDrain(listener: () => void): void;
  /** Called when the reply is over for any reason, the client's leaving included. */
  onClose(listener: () => void): void;
}

const FLOOD_GAP_MS = 1;

/** A status line takes bytes, and no control characters. */
const reasonOf = (head: Head): string =>
  Buffer.from(head.statusText)
    .toString('latin1')
    .replace(/[^\t -~\x80-\xff]/g, '');

const isForeignFileName = ([name, value]: HeaderList[number]): boolean =>
  /^content-disposition$/i.test(name) && /[^ -~]/.test(value);

/** Node garbles or refuses a file name beyond ASCII that comes after `Content-Length`, so that goes first. */
function forHttp1(headers: HeaderList): string[] {
  const passed = endToEnd(headers);
  const early = passed.filter(isForeignFileName);
  return (early.length ? [...new Set([...early, ...passed])] : passed).flat();
}

export function http1Downstream(response: ServerResponse): Downstream {
  let headPending = false;
  let writtenAt = 0;
  const flushHead = (): void => {
    // `flushHeaders` would encode bytes beyond ASCII a second time.
    if (headPending) response.write('', 'latin1');
    headPending = false;
  };
  return {
    interim(head) {
      // The proxy has answered `Expect` itself, and HTTP/1.0 has no such replies.
      if (head.status === 100 || response.req.httpVersion === '1.0') return;
      response.socket?.write(serializeHead(`HTTP/1.1 ${head.status} ${reasonOf(head)}`, endToEnd(head.headers)));
    },
    head(head) {
      response.sendDate = false;
      response.writeHead(head.status, reasonOf(head), forHttp1(head.headers));
      // Node holds a head until the body begins. If that has arrived too, both go in one write.
      headPending = true;
      process.nextTick(flushHead);
    },
    write(bytes) {
      headPending = false;
      const before = writtenAt;
      writtenAt = performance.now();
      // Node gathers the writes of a tick, which a flood needs. A lone chunk would only wait for its copy to be made.
      if (writtenAt - before < FLOOD_GAP_MS) return response.write(bytes);
      response.cork();
      const ready = response.write(bytes);
      response.uncork();
      return ready;
    },
    end(trailers) {
      headPending = false;
      if (trailers?.length) response.addTrailers(trailers);
      response.end();
    },
    cut() {
      flushHead();
      if (response.socket) response.socket.destroySoon();
      else response.destroy();
    },
    onDrain: (listener) => response.on('drain', listener),
    onClose(listener) {
      response.once('close', listener);
      if (response.socket) return;
      // A response that waits behind another is not told that the client has left.
      const connection = response.req.socket.setMaxListeners(0).once('close', listener);
      response.once('socket', () => connection.off('close', listener));
    },
  };
}

export function http2Downstream(stream: ServerHttp2Stream): Downstream {
  const gone = (): boolean => stream.destroyed || stream.closed;
  const reset = (): void => void stream.destroy(new Error('The server broke the reply off.'));
  return {
    head({ status, headers }) {
      if (gone()) return;
      // A gRPC call that fails at once has its status in the head, which must then be the stream's last frame.
      const ending = headerValue(headers, 'grpc-status') ? { endStream: true } : { waitForTrailers: true };
      stream.respond({ ...forHttp2(headers), ':status': status }, ending);
    },
    write: (bytes) => gone() || stream.writableEnded || stream.write(bytes),
    end(trailers = []) {
      if (stream.writableEnded) return;
      stream.once('wantTrailers', () => stream.sendTrailers(forHttp2(trailers)));
      stream.end();
    },
    // The ping's answer shows that the client has read all that came before, which a reset would make it drop.
    cut: () => void stream.write(Buffer.alloc(0), () => gone() || stream.session?.ping(reset)),
    onDrain: (listener) => stream.on('drain', listener),
    onClose: (listener) => stream.once('close', listener),
  };
}

/** For a CONNECT or an upgrade that is answered with an ordinary reply. The connection ends with it. */
export function socketDownstream(socket: Socket): Downstream {
  return {
    head(head) {
      const line = `HTTP/1.1 ${head.status} ${reasonOf(head)}`;
      socket.write(serializeHead(line, [...endToEnd(head.headers), ['connection', 'close']]));
    },
    write: (bytes) => socket.write(bytes),
    end: () => socket.destroySoon(),
    cut: () => socket.destroy(),
    onDrain: (listener) => socket.on('drain', listener),
    onClose: (listener) => socket.once('close', listener),
  };
}

/** A reply that the proxy gives in the server's place. */
export interface LocalAnswer {
  status: number;
  headers: HeaderList;
  body: Uint8Array;
}

/** Answers in the error shape of the client's API, so that its SDK shows the message. */
export function refuse(client: Downstream, refusal: Refusal, api: Api | null, copy?: ExchangeCopy): void {
  const { status, message } = refusal;
  const body = Buffer.from(JSON.stringify(errorBody(api ?? 'http', status, message)));
  answerLocally(client, { status, headers: [['content-type', 'application/json'], ...refusal.headers], body }, copy);
}

export function answerLocally(client: Downstream, { status, headers, body }: LocalAnswer, copy?: ExchangeCopy): void {
  const statusText = STATUS_CODES[status] ?? '';
  const head: Head = { status, statusText, headers: withHeader(headers, 'content-length', String(body.length)) };
  client.head(head);
  client.write(body);
  client.end();
  copy?.head('delivered', head);
  copy?.chunk('delivered', body);
}
