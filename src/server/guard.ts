import type { IncomingMessage } from 'node:http';
import { sameSecret } from '../wire/same-secret';

export interface Refusal {
  status: number;
  message: string;
}

/** Any port, so that an SSH tunnel works. It is the name that a rebinding page cannot fake. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

/** Refuses a request that another site made, or that was meant for another host. */
export function checkSource({ headers: { host = '', origin }, url = '' }: IncomingMessage): Refusal | null {
  if (!LOOPBACK_HOST.test(host) || !url.startsWith('/')) {
    return { status: 403, message: 'Midstream answers only at 127.0.0.1 and localhost.' };
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return { status: 403, message: 'Midstream answers only its own page.' };
  }
  return null;
}

export function checkToken(given: string | null | undefined, token: string): Refusal | null {
  if (sameSecret(given ?? '', token)) return null;
  return {
    status: 401,
    message: 'The token is missing or out of date. Open the link that Midstream printed at its start.',
  };
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
