import { type ServerResponse, STATUS_CODES } from 'node:http';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { type Capture, type CapturedRequest, type CapturedResponse, SENT_ONCE } from '../../model/capture';
import { maskBaseUrl } from '../../model/credentials';
import { messageOf, UserError } from '../../model/errors';
import { type HeaderList, headerValue, withoutHeaders } from '../../model/headers';
import { endpointOf, isThisMachine } from '../../proxy/addresses';
import { basicAuthOf } from '../../proxy/headers';
import { bodyOf, CONNECTION_HEADERS, type Piece } from '../../wire/bodies';
import { cutOff, sendHead } from '../http';

/** Many clients leave at the last event. The rest of the reply is still wanted, unless it goes on and on. */
const GRACE_MS = 2000;

/** A model may think for many minutes. A connection is used once, since llama.cpp closes those that it said it would keep. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0, pipelining: 0 };

const NOT_FORWARDED = [...CONNECTION_HEADERS, 'host', 'expect', 'te', 'proxy-connection', 'proxy-authorization'];

/** A password in the server's URL travels as a header. */
function headersFor(url: URL, headers: HeaderList): HeaderList {
  const sent = withoutHeaders(headers, ...NOT_FORWARDED);
  const basic = basicAuthOf(url);
  return basic ? [...withoutHeaders(sent, 'authorization'), ['authorization', basic]] : sent;
}

const listOf = (headers: Dispatcher.ResponseData['headers']): HeaderList =>
  Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): HeaderList[number] => [name, value]),
  );

/** Sends requests on to real servers, and passes their replies back as they come. */
export class Relayer {
  private readonly direct = new Agent(PATIENT);
  private readonly outward = new EnvHttpProxyAgent(PATIENT);

  /** Throws a `UserError` when no reply began. The client has then had nothing. */
  async relay(request: CapturedRequest, outgoing: ServerResponse): Promise<Capture> {
    const [startedAt, start] = [Date.now(), performance.now()];
    const now = (): number => performance.now() - start;
    const url = new URL(request.url);
    const headers = headersFor(url, request.headers);
    const left = new AbortController();
    outgoing.once('close', () => outgoing.writableEnded || setTimeout(() => left.abort(), GRACE_MS).unref());

    const { bytes } = request.body;
    const sized = bytes.length > 0 || headerValue(request.headers, 'content-length') !== undefined;
    const reply = await (isThisMachine(endpointOf(url).host) ? this.direct : this.outward)
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method,
        headers: headers.flat(),
        body: sized ? bytes : null,
        signal: left.signal,
      })
      .catch((error: NodeJS.ErrnoException) => {
        const cause = left.signal.aborted ? 'the client left first' : messageOf(error) || error.code;
        const path = maskBaseUrl(url.origin + url.pathname).slice(url.origin.length);
        throw new UserError(`${url.origin} did not answer ${request.method} ${path}: ${cause}.`);
      });

    const { statusCode: status } = reply;
    const head = { status, statusText: STATUS_CODES[status] ?? '', headers: listOf(reply.headers), at: now() };
    sendHead(outgoing, status, head.headers);
    const pieces: Piece[] = [];
    let failure: string | null = null;
    try {
      for await (const chunk of reply.body) {
        pieces.push({ bytes: chunk, at: now() });
        outgoing.write(chunk);
      }
      outgoing.end();
    } catch {
      failure = left.signal.aborted ? 'The client left.' : 'The server closed the connection.';
      cutOff(outgoing);
    }
    const response: CapturedResponse = { ...head, body: bodyOf(pieces) };
    return {
      ...SENT_ONCE,
      startedAt,
      duration: now(),
      transport: 'http/1.1',
      route: null,
      request: { ...request, headers, url: url.origin + url.pathname + url.search },
      forwarded: null,
      response,
      delivered: null,
      messages: [],
      outcome: failure === null ? 'complete' : left.signal.aborted ? 'client-aborted' : 'upstream-failed',
      failure,
      changes: [],
      notes: [],
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.direct.destroy(), this.outward.destroy()]);
  }
}
