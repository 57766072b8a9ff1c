import { RefusedRequest } from '../../apis/common/replies/failure';
import { DIALECTS } from '../../apis/dialects';
import type { RequestHead } from '../../model/capture';
import { type HeaderList, headerValue, withoutHeaders } from '../../model/headers';
import { SERVER_APIS, type ServerApi } from '../../model/server';
import type { PassageSetup } from '../plan';

const KEY_HEADERS = ['x-api-key', 'x-goog-api-key'];
const FITS_A_HEADER = /^[ -~]+$/;
const KEY_IN_QUERY = /([?&])key=([^&]*)&?/;

const bearerIn = (headers: HeaderList): string | undefined =>
  /^Bearer +(.*)/i.exec(headerValue(headers, 'authorization') ?? '')?.[1];

/** The client's key, wherever its API puts one. */
function keyIn({ headers, url }: RequestHead): string | undefined {
  const inQuery = new URLSearchParams(url.split('?')[1]).get('key');
  const keys = [bearerIn(headers), ...KEY_HEADERS.map((name) => headerValue(headers, name)), inQuery];
  return keys.find((key) => key && FITS_A_HEADER.test(key)) ?? undefined;
}

/** A password for a gateway in front of the server is no key, and stays. */
const withoutKeys = (headers: HeaderList): HeaderList =>
  withoutHeaders(headers, ...KEY_HEADERS, ...(bearerIn(headers) === undefined ? [] : ['authorization']));

function keyed(headers: HeaderList, api: ServerApi, key: string | undefined): HeaderList {
  const kept = withoutKeys(headers);
  const needed = DIALECTS[api].endpoints.headers(key);
  return [...kept, ...needed.filter(([name]) => headerValue(kept, name) === undefined)];
}

/** Whether a signature covers the request, so that any edit would make the server refuse it. */
export function isSigned({ url, headers }: RequestHead): boolean {
  const has = (name: string): boolean => headerValue(headers, name) !== undefined;
  return (
    /^AWS4-/.test(headerValue(headers, 'authorization') ?? '') ||
    /[?&]X-Amz-Signature=/i.test(url) ||
    (has('signature') && (has('content-digest') || has('digest')))
  );
}

/** A request in the server's own API, with the key that `variable` holds in the place of the client's. */
export function withKeyFrom(
  variable: string,
  environment: PassageSetup['environment'],
  head: RequestHead,
  api: ServerApi,
): RequestHead {
  const key = environment[variable]?.trim();
  if (!key || !FITS_A_HEADER.test(key)) {
    const fault = key ? 'holds characters that a header cannot' : 'is not set where Midstream runs';
    throw new RefusedRequest(401, `This server's key is to come from ${variable}, which ${fault}.`);
  }
  const url = head.url.replace(KEY_IN_QUERY, '$1').replace(/[?&]$/, '');
  const azure = headerValue(head.headers, 'api-key') !== undefined;
  const rest = withoutHeaders(head.headers, 'api-key');
  return { ...head, url, headers: azure ? [...withoutKeys(rest), ['api-key', key]] : keyed(rest, api, key) };
}

/** These describe the client's body, or what it can read, and neither reaches the server. */
const OF_THE_CLIENT = /^(content-|accept$|accept-encoding$|(repr-)?digest$|if-)/i;

/** The client's headers for a server of another API. `keptBack` says that its credential was not one to pass on. */
export function translateHeaders(head: RequestHead, to: ServerApi): { headers: HeaderList; keptBack: boolean } {
  const key = keyIn(head);
  const { ownHeaders } = DIALECTS[to].endpoints;
  const others = SERVER_APIS.map((api) => DIALECTS[api].endpoints).filter((other) => other.ownHeaders !== ownHeaders);
  const keptBack = key !== undefined && others.some(({ isSignIn }) => isSignIn?.(key, head.headers));
  const isForeign = (name: string): boolean =>
    OF_THE_CLIENT.test(name) || others.some((other) => other.ownHeaders.test(name));
  const common = head.headers.filter(([name]) => !isForeign(name));
  return { headers: keyed(common, to, keptBack ? undefined : key), keptBack };
}
