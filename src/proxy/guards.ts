import type { IncomingHttpHeaders } from 'node:http';
import { memoized } from '../model/memo';
import { sameSecret } from '../wire/same-secret';
import { isLoopback, parseAuthority } from './addresses';
import { Refusal } from './refusal';

/** Docker Desktop and its kin reach the host's loopback by these names, which no public DNS answers for. */
const CONTAINER_HOST = /^(host|gateway)\.(docker|containers|lima|orb)\.internal$/;
const PASSWORD_PREFIX = /^\/~([^/?]*)/;

/**
 * Browsers put `Origin` or `Sec-Fetch-Site` on what a page asks for, and a page can remove neither. Editors built on
 * Electron send them too, but their origins have schemes of their own, such as `vscode-file:`.
 */
function isFromWebPage(headers: IncomingHttpHeaders): boolean {
  // Some WebSocket libraries name the server itself as their origin.
  const origin = headers.origin === `http://${headers.host}` ? undefined : headers.origin;
  if (origin !== undefined) return /^(https?:|null$)/i.test(origin);
  const site = headers['sec-fetch-site'] ?? 'none';
  return site !== 'none' && !headers['user-agent']?.includes(' Electron/');
}

/** A page can only send plain paths, so CONNECT and absolute URLs need no such check. */
export function refuseWebPages(headers: IncomingHttpHeaders): void {
  if (isFromWebPage(headers)) throw new Refusal(403, 'Midstream does not take requests from web pages.');
}

const isOwnName = memoized((authority): boolean => {
  const name = parseAuthority(authority)?.host ?? '';
  return isLoopback(name) || CONTAINER_HOST.test(name);
});

/** A page whose own name has been pointed at this machine sends that name as `Host`. */
export function refuseForeignHost({ host }: IncomingHttpHeaders): void {
  if (host === undefined || isOwnName(host)) return;
  throw new Refusal(403, `Midstream answers to 127.0.0.1 and localhost, not to the host "${host}".`);
}

/** A base URL has no header for a proxy's password, so there it is the first segment: `/~password/v1`. */
export function withoutPassword(path: string, password: string): string {
  const [prefix = '', given = ''] = PASSWORD_PREFIX.exec(path) ?? [];
  const right = sameSecret(given, password) || sameSecret(given, encodeURIComponent(password));
  return right ? path.slice(prefix.length).replace(/^(?!\/)/, '/') : path;
}

export function requirePassword(password: string, target: string, headers: IncomingHttpHeaders): void {
  if (withoutPassword(target, password) !== target) return;
  const basic = /^Basic +(\S+)$/i.exec(headers['proxy-authorization'] ?? '')?.[1] ?? '';
  const pair = Buffer.from(basic, 'base64').toString();
  if (sameSecret(pair.slice(pair.indexOf(':') + 1), password)) return;
  // `fetch` turns a 407 from what it takes for a server into a bare network error.
  if (target.startsWith('/')) {
    throw new Refusal(401, 'Midstream needs its password. Begin the path of the base URL with /~PASSWORD.');
  }
  throw new Refusal(407, 'Midstream needs its password. Use the proxy URL http://midstream:PASSWORD@HOST:PORT.', [
    ['proxy-authenticate', 'Basic realm="Midstream"'],
  ]);
}
