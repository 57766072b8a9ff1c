import type { RequestHead } from '../model/capture';
import { printOf } from '../model/credential-print';
import { type CredentialPrint, credentialsIn, MASK } from '../model/credentials';
import { type HeaderList, headerValue } from '../model/headers';
import { parseUrl } from './addresses';

const EXCHANGES_KEPT = 10_000;
/** Cookies and signatures change with every request, so only the latest credentials are given. */
const PRINTS_GIVEN = 64;

/** The credentials of recent exchanges, for resending. They exist in this thread's memory and nowhere else. */
export class Keyring {
  private readonly secrets = new Map<number, { url: string; headers: HeaderList }>();

  remember(key: number, sent: RequestHead, masked: RequestHead): void {
    const headers = sent.headers.filter(([, value], at) => value !== masked.headers[at]?.[1]);
    if (!headers.length && sent.url === masked.url) return;
    this.secrets.set(key, { url: sent.url, headers });
    const [oldest = key] = this.secrets.keys();
    if (this.secrets.size > EXCHANGES_KEPT) this.secrets.delete(oldest);
  }

  /** For redacting a body that repeats a credential. */
  prints(): CredentialPrint[] {
    // This thread forwards traffic, and most exchanges repeat the same head, so each head is read once.
    const heads = new Map(
      Array.from(this.secrets.values(), (held) => [`${held.headers} ${queryPairs(held.url)}`, held]),
    );
    const latest = [...heads.values()].slice(-PRINTS_GIVEN).reverse();
    return [...new Set(latest.flatMap(credentialsIn))].slice(0, PRINTS_GIVEN).map(printOf);
  }

  /** Puts the credentials of exchange `key` back, if the request goes to the same origin. Other masks are dropped. */
  restore(key: number | null, masked: RequestHead): RequestHead {
    const kept = key === null ? undefined : this.secrets.get(key);
    const known = kept && parseUrl(kept.url)?.origin === parseUrl(masked.url)?.origin ? kept : undefined;
    const headers = masked.headers.flatMap(([name, value]): HeaderList => {
      const real = value.includes(MASK) ? headerValue(known?.headers ?? [], name.toLowerCase()) : value;
      return real === undefined ? [] : [[name, real]];
    });
    const knownPairs = queryPairs(known?.url ?? '');
    const pairs = queryPairs(masked.url).flatMap((pair) => {
      if (!pair.endsWith(`=${MASK}`)) return [pair];
      return knownPairs.find((real) => real.startsWith(pair.slice(0, -MASK.length))) ?? [];
    });
    const url = masked.url.replace(/\?.*/s, '') + (pairs.length ? `?${pairs.join('&')}` : '');
    return { method: masked.method, url, headers };
  }
}

const queryPairs = (url: string): string[] => /\?(.*)/s.exec(url)?.[1]?.split('&') ?? [];
