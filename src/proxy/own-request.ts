import { joinPath, parseBaseUrl } from '../model/base-url';
import type { RequestHead } from '../model/capture';
import { MASK, maskBaseUrl } from '../model/credentials';
import { UserError } from '../model/errors';
import type { SendOrder } from '../model/proxy-control';
import { basicAuthOf } from './headers';
import type { Keyring } from './keyring';
import type { Setup } from './setup';
import { absoluteTarget, type Target, urlOf } from './targets';

/** A request of Midstream's own, with its credentials back in place. */
export interface OwnRequest {
  target: Target;
  request: RequestHead;
  /** The headers and parameters whose values are no longer known. */
  missing: string[];
}

const prefixOf = (base: string): string => new URL(base).pathname.replace(/\/+$/, '');

/** A route is taken as it is now, so that a corrected password counts. Any other base URL is taken as it was. */
function baseOf({ servers }: Setup, keyring: Keyring, { wayOut, credentialsOf }: SendOrder): URL | undefined {
  if (wayOut?.route) return servers.find(({ route }) => route === wayOut.route)?.url;
  if (!wayOut?.baseUrl) return undefined;
  const { baseUrl } = wayOut;
  if (!baseUrl.includes(MASK)) return parseBaseUrl(baseUrl, 'The server');
  const candidates = [keyring.baseUrlOf(credentialsOf), servers.find(({ route }) => route === null)?.url.href];
  const whole = candidates.find((candidate) => candidate && maskBaseUrl(candidate) === baseUrl);
  return whole ? new URL(whole) : undefined;
}

/** Null unless the URL lies under the base, as it may not once a route has been pointed elsewhere. */
function targetUnder(base: URL, route: string | null, { server, path }: Target): Target | null {
  const real = prefixOf(base.href);
  const prefix = [real, prefixOf(maskBaseUrl(base.href))].find((each) =>
    `${path.split('?')[0]}/`.startsWith(`${each}/`),
  );
  if (base.origin !== server.origin || prefix === undefined) return null;
  // The base's own parameters come from the base again.
  const [, start = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(path.slice(prefix.length)) ?? [];
  const pairs = query?.split('&') ?? [];
  const own = pairs.filter((pair) => !(pair.includes(MASK) && base.searchParams.has(pair.split('=')[0] ?? '')));
  const rest = own.length ? `${start}?${own.join('&')}` : start;
  return { server: base, path: joinPath(base, real + rest), route, keepsHost: false, isBaseUrl: true };
}

/** It goes by the way that its order names, and by no other: two routes to one server are not the same user. */
export function ownRequest(setup: Setup, keyring: Keyring, order: SendOrder): OwnRequest {
  const direct = absoluteTarget(order.request.url);
  const base = baseOf(setup, keyring, order);
  const way = (base && targetUnder(base, order.wayOut?.route ?? null, direct)) ?? direct;
  const { missing, ...request } = keyring.restore(order.credentialsOf, { ...order.request, url: urlOf(way) });
  const target = { ...way, path: absoluteTarget(request.url).path };
  if (target.path.includes(MASK)) {
    throw new UserError(
      'The key in this request’s path is gone, since keys are held only while the Midstream that saw them runs. ' +
        'Send it to a base URL that has the key.',
    );
  }
  const isSuppliedByBase = (name: string): boolean =>
    /^authorization$/i.test(name) && basicAuthOf(target.server) !== null;
  const lostPassword = order.wayOut?.baseUrl?.includes(`${MASK}@`) && !basicAuthOf(target.server);
  return {
    target,
    request,
    missing: [...missing.filter((name) => !isSuppliedByBase(name)), ...(lostPassword ? ['the server’s password'] : [])],
  };
}
