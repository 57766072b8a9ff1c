import { maskUrl } from './credentials';
import { orElse, UserError } from './errors';

export const parseUrl = (text: string): URL | null => orElse(() => new URL(text), null);

/** Hosts that no public certificate can name: addresses, names without a dot, and private endings. */
const NOT_PUBLIC = /^(\[.*\]|[\d.]+|[^.]+|.*\.(localhost|local|internal|lan|home|home\.arpa))$/;

/**
 * An address as people type or paste it, as a whole URL: `localhost:8080`, `:8080`, `8080`, `api.example.com/v1`.
 * Null if it is none. A URL that was whole keeps its spelling.
 */
export function completeUrl(typed: string): string | null {
  const text = typed
    .trim()
    .replace(/^["'<“‘](.*)["'>”’]$/, '$1')
    .replace(/^:?(?=\d{1,5}(\/|$))/, '127.0.0.1:');
  if (/^https?:\/\/[^/]/i.test(text)) return parseUrl(text) ? text : null;
  // Any other scheme, a mistyped one, or a bare path.
  if (/^(\w+(:\/|\/\/)|https?(:(?!\d)|$)|[/@.])/i.test(text)) return null;
  const url = parseUrl(`http://${text}`);
  if (!url) return null;
  const port = /^[^/?#]*:(\d+)(?:[/?#]|$)/.exec(text)?.[1];
  const secure = port ? port === '443' || port === '8443' : !NOT_PUBLIC.test(url.hostname);
  return `${secure ? 'https' : 'http'}://${text}`;
}

/** Reads the URL of a server or proxy. `what` names the setting in the error. */
export function parseBaseUrl(text: string, what: string): URL {
  const url = completeUrl(text);
  if (url) return new URL(url);
  throw new UserError(`${what} must be an http:// or https:// URL, or a host:port, and "${maskUrl(text)}" is not.`);
}

/** People paste the URL of a call, from a server's docs, where its base is meant. */
const ENDPOINT = /\/chat\/completions$|(?<=\/v1)\/(responses|messages|completions)$|\/api\/(chat|generate)$/;

/**
 * A request's path and query appended to a base URL's. Segments that end the one and begin the other appear once, so
 * `/v1` may be given to the agent, to Midstream or to both. The base's query parameters fill in for missing ones.
 */
export function joinPath(base: URL, target: string): string {
  const [, path = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(target) ?? [];
  const whole = base.pathname.replace(/\/+$/, '');
  const prefix = path.length > 1 ? whole.replace(ENDPOINT, '') : whole;
  let overlap = 0;
  while (overlap >= 0 && !`${path}/`.startsWith(`${prefix.slice(overlap)}/`))
    overlap = prefix.indexOf('/', overlap + 1);
  // What stands before a pasted endpoint is exact, so the client's `/v1` has no place after it.
  const rest = overlap < 0 && prefix !== whole ? path.replace(/^\/v1(?=\/)/, '') : path;
  const joined = (overlap < 0 ? prefix : prefix.slice(0, overlap)) + rest || '/';

  if (!base.search) return query === undefined ? joined : `${joined}?${query}`;
  const given = new URLSearchParams(query);
  const added = base.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !given.has(pair.split('=')[0] ?? ''));
  const pairs = query === undefined ? added : [query, ...added];
  return pairs.length ? `${joined}?${pairs.join('&')}` : joined;
}
