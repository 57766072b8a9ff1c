import { parseUrl } from '../model/base-url';
import type { RequestHead } from '../model/capture';
import { type Credential, MASK } from '../model/credentials';
import { type HeaderList, headerValue } from '../model/headers';
import { Recent } from '../model/recent';

const EXCHANGES_KEPT = 10_000;

interface Kept {
  /** Of the client's request, and of what was forwarded. Only the headers that hold a credential. */
  heads: { url: string; headers: HeaderList }[];
  baseUrl: string | null;
  /** Those of the client's request. */
  found: Credential[];
}

export interface Restored extends RequestHead {
  /** The headers and parameters that were left out, since their values are not known here. */
  missing: string[];
}

const partsOf = (url: string): { segments: string[]; pairs: string[] } => {
  const [, path = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(url) ?? [];
  return { segments: path.split('/'), pairs: query?.split('&') ?? [] };
};

const nameOf = (pair: string): string => pair.split('=', 1)[0] ?? '';

/** The credentials of recent exchanges, for resending. They exist in memory and nowhere else. */
export class Keyring {
  private readonly kept = new Recent<number, Kept>(EXCHANGES_KEPT);

  /** `found` are the credentials that masking took out of the head, or out of the base URL. */
  remember(
    key: number,
    sent: RequestHead,
    masked: RequestHead,
    found: Credential[],
    baseUrl: string | null = null,
  ): void {
    const entry = this.kept.get(key) ?? { heads: [], baseUrl, found };
    // A rule may have moved one of the client's to any header.
    const secrets = [...found, ...entry.found];
    const headers = sent.headers.filter(
      ([, value], at) => value !== masked.headers[at]?.[1] || secrets.some((secret) => value.includes(secret.value)),
    );
    if (!headers.length && !found.length && sent.url === masked.url) return;
    entry.heads.push({ url: sent.url, headers });
    this.kept.set(key, entry);
  }

  /** With its password. */
  baseUrlOf(key: number | null): string | null {
    return (key !== null && this.kept.get(key)?.baseUrl) || null;
  }

  /** Puts the credentials of exchange `key` back, if the request goes to the same origin. Other masks are dropped. */
  restore(key: number | null, masked: RequestHead): Restored {
    const { origin } = parseUrl(masked.url) ?? {};
    const heads = (key === null ? [] : (this.kept.get(key)?.heads ?? [])).filter(
      ({ url }) => parseUrl(url)?.origin === origin,
    );
    const missing: string[] = [];
    const orMissing = <Value>(name: string, value: Value | undefined): Value[] => {
      if (value === undefined) missing.push(name);
      return value === undefined ? [] : [value];
    };

    const knownHeaders = heads.flatMap(({ headers }) => headers);
    const headers = masked.headers.flatMap(([name, value]): HeaderList => {
      const real = value.includes(MASK) ? headerValue(knownHeaders, name.toLowerCase()) : value;
      return orMissing(name, real).map((each) => [name, each]);
    });

    const known = heads.map(({ url }) => partsOf(url));
    const { segments, pairs } = partsOf(masked.url);
    const knownPairs = known.flatMap((parts) => parts.pairs);
    const path = segments.map((segment, at) => (segment.includes(MASK) && known[0]?.segments[at]) || segment).join('/');
    const query = pairs.flatMap((pair) => {
      const name = nameOf(pair);
      return pair.includes(MASK)
        ? orMissing(
            name,
            knownPairs.find((real) => nameOf(real) === name),
          )
        : pair;
    });
    const url = query.length ? `${path}?${query.join('&')}` : path;
    return { method: masked.method, url, headers, missing };
  }
}
