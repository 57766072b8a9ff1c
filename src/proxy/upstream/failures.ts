import { messageOf } from '../../model/errors';
import { Refusal } from '../refusal';

const CLOSED = 'the server closed the connection';
const TIMED_OUT = 'the connection timed out';
const NO_ROUTE = 'there is no route to the host';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused. Check that the server is running, and on that port',
  ENOTFOUND: 'the host name was not found',
  EAI_AGAIN: 'the host name could not be looked up',
  ETIMEDOUT: TIMED_OUT,
  EHOSTUNREACH: NO_ROUTE,
  ENETUNREACH: NO_ROUTE,
  ECONNRESET: 'the server reset the connection',
  EPIPE: CLOSED,
  UND_ERR_SOCKET: CLOSED,
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: `${CLOSED} before the announced length`,
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not speak TLS. Try http:// in place of https://',
};

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;

export const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code ?? '');

/** A network error in plain words, with its code. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  const cause = UNTRUSTED.test(code)
    ? `its certificate is not trusted (${messageOf(error)}). To trust its CA, pass --upstream-ca FILE`
    : (CAUSES[code] ?? messageOf(error).trim());
  return code && !code.startsWith('UND_') ? `${cause} (${code})` : cause;
}

/** What to tell a client whose server gave no reply. */
export function unreachable(server: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(502, `Midstream got no reply from ${server}: ${causeOf(error)}.`);
}
