import type { CapturedRequest } from '../model/capture';
import { isCredentialParameter } from '../model/credential-names';
import { maskUrl } from '../model/credentials';
import { headerValue } from '../model/headers';
import type { Json, JsonObject } from '../model/json';
import { readableBody } from '../wire/bodies';
import { mayBeRounded, parseExactly } from '../wire/exact-integers';
import { type BodyParser, parseBytes } from '../wire/parse';
import { utf8 } from '../wire/text';
import { fits } from './compare';

/** Where a request goes. The host is left out: it changes with where the client runs. */
export interface Route {
  method: string;
  path: string;
  /** Its `query`, and the `headers` that the user wants matched. */
  head: JsonObject;
}

/** What matching looks at. */
export interface Outline extends Route {
  request: CapturedRequest;
  /** Text, where it is not JSON. */
  body: Json;
}

export function routeOf(request: CapturedRequest, socket: boolean, matchHeaders: string[] = []): Route {
  const [, path = '', search] = /^(?:\w+:\/\/[^/?]*)?([^?#]*)(?:\?([^#]*))?/.exec(maskUrl(request.url)) ?? [];
  const query = [...new URLSearchParams(search)].filter(([name]) => !isCredentialParameter(name));
  const headers = matchHeaders.map((name) => [name.toLowerCase(), headerValue(request.headers, name.toLowerCase())]);
  return {
    method: socket ? 'WebSocket' : request.method.toUpperCase(),
    path: path.replace(/%3A/gi, ':') || '/',
    head: { query: Object.fromEntries(query), headers: Object.fromEntries(headers) },
  };
}

const plainBytes = (request: CapturedRequest): Uint8Array => (readableBody(request) ?? request.body).bytes;

export function outlineOf(request: CapturedRequest, route: Route, parse: BodyParser = parseBytes): Outline {
  const bytes = plainBytes(request);
  return { ...route, request, body: parse(bytes) ?? utf8(bytes) };
}

/** A base URL may or may not repeat the prefix under which the recorded host mounts its API. */
export const samePath = (recorded: string, received: string): boolean =>
  recorded.endsWith(received) || received.endsWith(recorded) || fits(recorded, received);

export const sameRoute = (recorded: Route, received: Route): boolean =>
  recorded.method === received.method && samePath(recorded.path, received.path);

/** With integers above 2^53 told apart. It walks the whole body, so it is left until a request is compared in full. */
export function withExactIntegers(outline: Outline): Outline {
  const { request, body } = outline;
  return mayBeRounded(body) ? { ...outline, body: parseExactly(utf8(plainBytes(request))) ?? body } : outline;
}
