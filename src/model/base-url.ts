import { maskUrl } from './credentials';
import { UserError } from './errors';

/** Reads the URL of a server or proxy. `what` names the setting in the error. */
export function parseBaseUrl(text: string, what: string): URL {
  try {
    const url = new URL(text);
    if (url.protocol === 'http:' || url.protocol === 'https:') return url;
  } catch {
    // Reported below, like any other scheme.
  }
  throw new UserError(`${what} must be an http:// or https:// URL, and "${maskUrl(text)}" is not.`);
}

/**
 * A request's path and query appended to a base URL's. Segments that end the one and begin the other appear once, so
 * `/v1` may be given to the agent, to Midstream or to both. The base's query parameters fill in for missing ones.
 */
export function joinPath(base: URL, target: string): string {
  const [, path = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(target) ?? [];
  const prefix = base.pathname.replace(/\/+$/, '');
  let overlap = 0;
  while (overlap >= 0 && !`${path}/`.startsWith(`${prefix.slice(overlap)}/`))
    overlap = prefix.indexOf('/', overlap + 1);
  const joined = (overlap < 0 ? prefix : prefix.slice(0, overlap)) + path || '/';

  if (!base.search) return query === undefined ? joined : `${joined}?${query}`;
  const given = new URLSearchParams(query);
  const added = base.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !given.has(pair.split('=')[0] ?? ''));
  const pairs = query === undefined ? added : [query, ...added];
  return pairs.length ? `${joined}?${pairs.join('&')}` : joined;
}
