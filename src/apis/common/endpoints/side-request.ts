import type { RequestHead } from '../../../model/capture';
import type { ServerApi } from '../../../model/server';
import { DIALECTS } from '../../dialects';
import type { SideRequest } from './endpoints';

/** Chat is asked last: its list of models has the path of Anthropic's, and nothing to tell it by. */
const IN_TURN: ServerApi[] = ['anthropic', 'gemini', 'ollama', 'responses', 'chat'];

/** What a request asks for beside a model's answer, and in which API. */
export function sideRequestOf(head: RequestHead): { api: ServerApi; side: SideRequest } | null {
  const path = head.url.replace(/^\w+:\/\/[^/]*|\/?(\?.*)?$/gs, '');
  for (const api of IN_TURN) {
    const side = DIALECTS[api].endpoints.sideOf(path, head);
    if (side) return { api, side };
  }
  return null;
}

/** Where the endpoint begins in a client's path, with its version if it has one. */
const CLIENTS_ENDPOINT =
  /(\/v1(alpha|beta)?\d?)?(\/chat)?\/(completions|responses|messages|models)(\/|$)|\/v1internal:|\/api\/(chat|generate|tags|show)$/;

/** People paste the URL of a call where its base is meant. What stands before the endpoint is then exact. */
const PASTED_ENDPOINT =
  /(\/chat)?\/(completions|responses|messages)$|\/models\/[^/]+:\w+$|(?<=\/v\d\w*)\/models$|\/[^/]+\/invocations$/;

/** The path that the bare name of an endpoint follows. A base URL is read as the API's own SDKs read it. */
function rootInBase(path: string, version: string, api: ServerApi, query: string): string {
  const prefix = path.replace(/\/api\/(chat|generate)$/, '').replace(PASTED_ENDPOINT, '');
  const isExact = PASTED_ENDPOINT.test(path) || query.includes('api-version=') || /\/v\d\w*$/.test(prefix);
  return isExact || DIALECTS[api].endpoints.wholeBase?.test(prefix) ? prefix : prefix + version;
}

/** The same where the client gave all of the address. OpenAI's SDKs have `/v1` in their base URL, and others add it. */
function rootInClientsPath(path: string, version: string, api: ServerApi, query: string): string {
  const base = path.slice(0, CLIENTS_ENDPOINT.exec(path)?.index);
  const hadVersion = /^\/v1\/(?!messages)/.test(path.slice(base.length)) && !/\/v\d/.test(base);
  return hadVersion ? base + version : rootInBase(base, version, api, query);
}

/**
 * The URL of `path`, which is one of `api`, on the server that `url` goes to. `base` is the server's base URL, if the
 * client did not give the whole address. Of the query, only the base's own and Azure's version go on.
 */
export function urlOnServer(url: string, base: string | null, api: ServerApi, path: string): string {
  const { origin, pathname, searchParams } = new URL(url, 'http://server');
  const given = new URL(base ?? origin);
  const [, version = '', rest = '', query] = /^(\/[^/]+)([^?]*)(?:\?(.*))?$/s.exec(path) ?? [];
  const own = given.pathname.replace(/\/+$/, '');
  const root = own
    ? rootInBase(own, version, api, given.search)
    : rootInClientsPath(pathname, version, api, given.search);
  // Ollama's own API stands beside its `/v1`.
  const start = version === '/api' ? root.replace(/(\/v1|\/api)+$/, '') + version : root;
  const azure = given.search ? null : searchParams.get('api-version');
  const pairs = [query, given.search.slice(1), azure && `api-version=${encodeURIComponent(azure)}`].filter(Boolean);
  return (url.startsWith('/') ? '' : origin) + start + rest + (pairs.length ? `?${pairs.join('&')}` : '');
}
