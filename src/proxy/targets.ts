import { joinPath, parseBaseUrl, parseUrl } from '../model/base-url';
import type { WayOut } from '../model/capture';
import { MASK } from '../model/credentials';
import { type HeaderList, headerValue, withHeader } from '../model/headers';
import { memoized } from '../model/memo';
import type { Route } from '../model/settings';
import { basicAuthOf, endToEnd } from './headers';
import { Refusal } from './refusal';

/** Where a request goes. */
export interface Target {
  server: URL;
  /** With its query, exactly as it will be sent. */
  path: string;
  route: string | null;
  /** In a tunnel the client believes that it talks to the server, so its `Host` is already right. */
  keepsHost: boolean;
  /** The client relies on HTTP/2, as it does for gRPC or without TLS, so the server is tried in that first. */
  prefersHttp2?: boolean;
  /** Set when `server` is the base URL of a route or an upstream, and not an address that the client gave. */
  isBaseUrl?: true;
}

export const urlOf = ({ server, path }: Target): string => server.origin + path;

/** Its base URL is still whole. `Recordings` masks it. */
export const wayOutOf = ({ server, route, isBaseUrl }: Target): WayOut => ({
  route,
  baseUrl: isBaseUrl ? server.href : null,
});

/** The same way out, to another URL on that server. */
export const movedTo = (target: Target, url: string): Target => ({
  ...target,
  path: url.slice(target.server.origin.length),
});

const ABSOLUTE = /^(?:http|ws)(s?):\/\/([^/?#]+)([^#]*)/i;
const ROUTE = /^\/(?:@|%40)([^/?]+)(.*)$/s;

const upstreamUrl = memoized((base): URL => parseBaseUrl(base, 'The upstream'));

export function absoluteTarget(url: string): Target {
  // The path is cut out by hand, since the URL parser would resolve `..` and re-spell escapes.
  const [, secure, authority, path = ''] = ABSOLUTE.exec(url) ?? [];
  const server = authority ? parseUrl(`http${secure}://${authority}`) : null;
  if (!server) throw new Refusal(400, 'Midstream takes a path, or an absolute http:// or https:// URL.');
  return { server, path: path.startsWith('/') ? path : `/${path}`, route: null, keepsHost: false };
}

/** The target of a plain path: a named route for `/@name/…`, and otherwise the upstream. */
export function plainTarget(path: string, upstream: string | null, routes: Route[]): Target {
  const names = routes.map((route) => `/@${route.name}`).join(', ');
  const [, name, rest = ''] = ROUTE.exec(path) ?? [];
  const route = routes.find((candidate) => encodeURIComponent(candidate.name) === name);
  if (name && !route) {
    throw new Refusal(
      404,
      `Midstream has no route named "${name}". ${names ? `It has ${names}.` : 'Add it in the window.'}`,
    );
  }
  const base = route?.url ?? upstream;
  if (!base) {
    const orRoute = names ? `, or add a route to the base URL: ${names}` : '';
    throw new Refusal(
      400,
      `Midstream has no upstream to send this to. Start it with --upstream URL, or set one in the window${orRoute}.`,
    );
  }
  const server = upstreamUrl(base);
  if (server.pathname.includes(MASK)) {
    const owner = route ? `the route "${route.name}"` : 'the upstream';
    throw new Refusal(
      400,
      `The key in the path of ${owner} is gone, since Midstream saves no keys. Type the address again.`,
    );
  }
  return {
    server,
    path: joinPath(server, route ? rest : path),
    route: route?.name ?? null,
    keepsHost: false,
    isBaseUrl: true,
  };
}

/** The headers to send to the target, given those that the client sent. */
export function headersFor({ server, keepsHost }: Target, sent: HeaderList): HeaderList {
  let headers = endToEnd(sent);
  if (!keepsHost || !headerValue(headers, 'host')) headers = withHeader(headers, 'host', server.host);
  const basic = basicAuthOf(server);
  return basic && !headerValue(headers, 'authorization') ? [...headers, ['authorization', basic]] : headers;
}
