import type { RequestHead } from './capture';
import type { HeaderList } from './headers';
import { memoized } from './memo';

/** What stands in for a credential. It needs no escaping in a header, a URL, JSON or a shell. */
export const MASK = 'REDACTED';

/** One of these anywhere in a name marks a secret. */
const SECRET_WORD = /^(?:\w*(?:secret|password|passwd|apikey)s?|authorization|authentication|cookie2?|credentials?)$/;
/** These mark one only as the last word: `x-auth-token` is a secret, `x-token-count` is not. */
const SECRET_ENDING =
  /^(?:\w*token|(?:access|app|auth|private)?keys?|vk|auth|jwt|bearer|signature|sig|hmac|assertion|pwd|pass|passphrase|pat)$/;
/** Names that end like a secret and hold none. */
const HARMLESS =
  /(?:^|-)(?:idempotency|cache|websocket|partition|routing|surrogate|public|sort|affinity|page|continuation|next|first|per)-(?:key|keys|token)$|^access-control-|^(?:www|proxy)-authenticate$/;
/** What a name may carry after the word that says what it is. */
const SUFFIX = /(?:-(?:v?\d+|value|header|bin|raw|b64|base64))+$/;

/** OAuth puts these in URLs. */
const SECRET_PARAMETERS = new Set(['code', 'code-verifier', 'awsaccesskey-id', 'access-key-id']);
/** As people type it: with spaces in the password, or as `user:password@host` with no scheme. */
const LEADING_USERINFO = /^(?:(https?:\/\/)[^/?#]*|(?!mailto:)[^\s/:@]+:[^\s/]*)@/i;

const URL_HEADER = /(?:^|-)(?:location|referer|referrer|link|refresh|url|uri|endpoint|base)$/;
const SECRET_SUBPROTOCOL = /^(.*?(?:key|token|bearer|auth|authorization|secret|password)[.=_-])(.{8,})$/i;
const SUBPROTOCOL_LABEL = /^(?:bearer|token|access[_-]?token|authorization|auth|api[_-]?key)$/i;
/** Keys that show what they are, under whatever name they travel. */
const KEY_SHAPE = /^(?:Bearer +\S+|(?:sk-|gsk_|xai-|hf_|gh[opsu]_|AIza)[\w-]{20,})$/;
const SCHEME = /^(?:Bearer|Basic|Digest|Token|Negotiate|NTLM|AWS4-[A-Z0-9-]+) +(?=\S)/i;

/** The end of a name decides, so a huge one is cut before any pattern sees it. */
const kebab = (name: string): string =>
  name
    .slice(-128)
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');

function namesSecret(name: string): boolean {
  if (HARMLESS.test(name)) return false;
  const words = name.replace(SUFFIX, '').split('-');
  return words.some((word) => SECRET_WORD.test(word)) || SECRET_ENDING.test(words[words.length - 1] ?? '');
}

/** Whether the whole value of a header of this name is a secret. */
export const isCredentialHeader = memoized((name): boolean => namesSecret(kebab(name.toLowerCase())));

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Whether a query parameter of this name holds a secret. */
export function isCredentialParameter(name: string): boolean {
  const plain = kebab(decoded(name));
  return SECRET_PARAMETERS.has(plain) || namesSecret(plain);
}

/** Masks userinfo and secret parameters of the query or fragment, and leaves every other character as it is. */
export function maskUrl(url: string): string {
  return url
    .replace(LEADING_USERINFO, (_, scheme = '') => `${scheme}${MASK}@`)
    .replace(/(^|[<\s=,])([a-z][a-z\d+.-]{0,15}:\/\/)[^/?#\s]*@/gi, `$1$2${MASK}@`)
    .replace(/([?&#])([^=?&#\s]+)=([^&#\s>]+)/g, (whole, lead: string, name: string, value: string) => {
      if (isCredentialParameter(name) || KEY_SHAPE.test(value)) return `${lead}${name}=${MASK}`;
      return carriesSecretUrl(decoded(value)) ? `${lead}${name}=${MASK}` : whole;
    });
}

/** A parameter such as `redirect` may hold a whole URL with secrets of its own. */
function carriesSecretUrl(value: string): boolean {
  if (/:\/\/[^/?#\s]*@/.test(value)) return true;
  return [...value.matchAll(/[?&]([^=?&#]+)=/g)].some(([, name = '']) => isCredentialParameter(name));
}

/** Browsers cannot set headers on a WebSocket, so clients put keys among its subprotocols. */
function maskSubprotocols(value: string): string {
  let afterLabel = false;
  return value.replace(/[^,\s]+/g, (protocol) => {
    const masked = afterLabel ? MASK : protocol.replace(SECRET_SUBPROTOCOL, `$1${MASK}`);
    afterLabel = SUBPROTOCOL_LABEL.test(protocol);
    return masked;
  });
}

function maskValue(name: string, value: string): string {
  if (!value) return value;
  if (isCredentialHeader(name) || KEY_SHAPE.test(value)) return `${SCHEME.exec(value)?.[0] ?? ''}${MASK}`;
  const lower = name.toLowerCase();
  if (lower === 'sec-websocket-protocol') return maskSubprotocols(value);
  return URL_HEADER.test(lower) || value.includes('://') ? maskUrl(value) : value;
}

/** A copy with every secret masked. A scheme such as `Bearer` stays, since it tells how the client signs in. */
export function maskHeaders(headers: HeaderList): HeaderList {
  return headers.map(([name, value]) => [name, maskValue(name, value)]);
}

/** Anything shorter could be part of another header by chance. */
const SHORTEST_MOVED = 8;

/** `edited`, less the credentials of `original` wherever they now stand: a rule may move one to any header. */
export function maskMoved(edited: HeaderList, original: HeaderList): HeaderList {
  const secrets = original
    .filter(([name, value]) => isCredentialHeader(name) || KEY_SHAPE.test(value))
    .map(([, value]) => value.replace(SCHEME, ''))
    .filter((secret) => secret.length >= SHORTEST_MOVED);
  return edited.map(([name, value]) => [name, secrets.reduce((text, secret) => text.replaceAll(secret, MASK), value)]);
}

/** Enough to recognise a credential in a text, and not enough to use it. It is never stored. */
export interface CredentialPrint {
  start: string;
  length: number;
  digest: string;
}

/** Long and random enough to be looked for by its value. */
export const looksLikeCredential = (text: string): boolean =>
  text.length >= 12 && /\d/.test(text) && /[A-Za-z]/.test(text) && /^[\w+/=.~:-]+$/.test(text);

/** The keys in a request that has not been masked yet. */
export function credentialsIn({ headers, url }: Pick<RequestHead, 'headers' | 'url'>): string[] {
  const inHeaders = headers.filter(([name]) => isCredentialHeader(name)).flatMap(([, value]) => value.split(/[ ;]+/));
  const inQuery = [...new URLSearchParams(url.split('?')[1])].filter(([name]) => isCredentialParameter(name));
  const cookieValues = inHeaders.map((value) => value.replace(/^[\w-]+=(?=[^=])/, ''));
  return [...cookieValues, ...inQuery.map(([, value]) => value)].filter(looksLikeCredential);
}

/** The values of variables such as `MISTRAL_API_KEY`, unless they are paths to one. */
export const credentialsInEnvironment = (env: Record<string, string | undefined>): string[] =>
  Object.entries(env)
    .filter(([name]) => /(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD)$/i.test(name))
    .flatMap(([, value = '']) => (looksLikeCredential(value) && !/^[/~.]/.test(value) ? value : []));
