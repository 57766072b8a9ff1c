import { detectApi } from '../../apis';
import { DIALECTS } from '../../apis/dialects';
import { joinPath } from '../../model/base-url';
import type { Capture, RequestHead, WayOut } from '../../model/capture';
import { MASK } from '../../model/credentials';
import { UserError } from '../../model/errors';
import { type HeaderList, headerValue, withHeader, withoutHeaders } from '../../model/headers';
import { isObject, parseJson } from '../../model/json';
import { isServerApi, SERVER_APIS, type ServerApi } from '../../model/server';
import type { Settings } from '../../model/settings';
import { isSigned } from '../../pipeline/translation/credentials';
import type { ResendOrder } from '../../service/engine';
import { remove, set } from '../../wire/edit';
import { decodeBody } from '../../wire/encoding';
import { applyEdits } from '../../wire/splice';
import { utf8 } from '../../wire/text';
import { wayOutNamed } from '../settings/server-named';

/** The part of a model call's path that is the same on every host, and the version before it. */
const API_PATH = /(\/v\d\w*)?(\/(?:chat\/completions|responses|messages|models\/[^/]+:\w+)(?:\/\w+)?)$/;
const HANDSHAKE_HEADER = /^(sec-websocket-.*|upgrade|connection|openai-beta)$/i;

/** The same call on another server, whose API may be mounted under another path. */
function movedUrl({ request, baseUrl }: Capture, base: URL): string {
  const url = new URL(request.url);
  // What the old base URL added, such as its key, stays behind.
  const old = new URL(baseUrl ?? url.origin);
  const own = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !old.searchParams.has(pair.split('=')[0] ?? ''));
  const search = own.length ? `?${own.join('&')}` : '';
  const pathname = old.pathname.includes(MASK) ? url.pathname.replace(`/${MASK}`, '') : url.pathname;
  const [, version = '/v1', call] = API_PATH.exec(pathname) ?? [];
  if (!call) return base.origin + joinPath(base, pathname + search);
  const versioned = /\/v\d/.test(base.pathname);
  return base.origin + joinPath(base, (versioned ? call : version + call) + search);
}

function capturedBody({ request }: Capture): Uint8Array {
  if (request.body.gaps.length) throw new UserError('Part of this request was not kept, so it cannot be sent again.');
  return decodeBody(request.body, request.headers).bytes;
}

/** A call that was made on a WebSocket goes again as the equivalent streamed POST. */
function overHttp(head: RequestHead, body: Uint8Array): { request: RequestHead; body: Uint8Array } {
  const json = parseJson(utf8(body));
  if (!isObject(json)) throw new UserError('Only a model call on a WebSocket can be sent again, and this is not one.');
  const ofTheSocket = ['type', 'stream_id', 'generate'].filter((field) => field in json);
  const edits = [...ofTheSocket.map((field) => remove([field])), set(['stream'], true)];
  const headers: HeaderList = head.headers.filter(([name]) => !HANDSHAKE_HEADER.test(name));
  return {
    request: { method: 'POST', url: head.url, headers: withHeader(headers, 'content-type', 'application/json') },
    body: applyEdits(body, json, edits),
  };
}

/** A typed key in each header where the request had one, or else where its API expects it. */
function keyHeaders(request: RequestHead, key: string | undefined): HeaderList {
  if (!key) return [];
  const api = detectApi(request);
  const inApi = (each: ServerApi): HeaderList => DIALECTS[each].endpoints.headers(key).slice(0, 1);
  const known: HeaderList = [...SERVER_APIS.flatMap(inApi), ['api-key', key]];
  const used = known.filter(([name]) => headerValue(request.headers, name) !== undefined);
  return used.length > 0 ? used : inApi(isServerApi(api) ? api : 'chat');
}

/** The captured headers for a body that goes out whole and unencoded, with the user's own in their places. */
function headersToResend(captured: HeaderList, added: HeaderList): HeaderList {
  return added.reduce(
    (list, [name, value]) => withHeader(list, name.toLowerCase(), value),
    withoutHeaders(captured, 'content-encoding', 'transfer-encoding'),
  );
}

/** For a request whose body is about to change. */
export function refuseIfSigned(request: RequestHead): void {
  if (!isSigned(request)) return;
  throw new UserError(
    'This request is signed, and its signature holds for its own body only. Give an API key to send a changed one.',
  );
}

/** The request as its client sent it, with the order's changes. Its credentials are still masked. */
export function requestToResend(
  capture: Capture,
  order: ResendOrder,
  settings: Pick<Settings, 'routes' | 'upstream'>,
): { request: RequestHead; body: Uint8Array; wayOut: WayOut } {
  const body = order.body === undefined ? capturedBody(capture) : Buffer.from(order.body);
  const named = order.upstream ? wayOutNamed(order.upstream, settings) : null;
  const wayOut = named ?? { route: capture.route, baseUrl: capture.baseUrl };
  const url = named ? movedUrl(capture, new URL(named.baseUrl)) : capture.request.url;
  const headers = headersToResend(capture.request.headers, [
    ...keyHeaders(capture.request, order.key?.trim()),
    ...(order.headers ?? []),
  ]);
  const request = { method: capture.request.method, url, headers };
  const staysOnItsServer = new URL(url).origin === new URL(capture.request.url).origin;
  if (staysOnItsServer && order.body !== undefined && Buffer.compare(body, capture.request.body.bytes) !== 0)
    refuseIfSigned(request);
  return { ...(capture.transport === 'websocket' ? overHttp(request, body) : { request, body }), wayOut };
}
