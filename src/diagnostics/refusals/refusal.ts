import { clientSaw } from '../../model/capture';
import type { Decoded } from '../../model/decoded';
import { asArray, isObject, type Json, parseJson } from '../../model/json';
import { withoutEchoes } from './violations';

/** What a server said when it failed an exchange, with an error status or inside a 200. */
export interface Refusal {
  status: number;
  /** The error's own message. */
  message: string;
  /** All that the error says, a line each: its message, code and parameter, and any error it wraps. */
  text: string;
  /** The same without what a validator echoes of the request. */
  ownWords: string;
}

/** Validators echo the whole request. Nothing past this says anything new, and patterns stay cheap. */
const MAX_TEXT = 200_000;
const MAX_DEPTH = 8;

const known = new WeakMap<Decoded, Refusal | null>();

/** Null unless the server answered with an error. */
export function refusalOf(decoded: Decoded): Refusal | null {
  if (!known.has(decoded)) known.set(decoded, readRefusal(decoded));
  return known.get(decoded) ?? null;
}

/** The match of `wording` in the server's error, if there is one. */
export function refusedWith(decoded: Decoded, wording: RegExp): RegExpExecArray | null {
  const refusal = refusalOf(decoded);
  return refusal && wording.exec(refusal.text);
}

/** Whether the server took the request and answered it. */
export function wasAccepted(decoded: Decoded): boolean {
  return decoded.capture.response !== null && refusalOf(decoded) === null;
}

function readRefusal({ capture, response }: Decoded): Refusal | null {
  const status = clientSaw(capture)?.status;
  const error = response?.reply.error;
  if (!capture.response || status === undefined || (!error && status < 400)) return null;
  const frame = response?.frames[error?.frame ?? 0];
  const body = frame?.json ?? frame?.data ?? null;
  const message = error?.message ?? '';
  const said = status < 400 ? [] : linesOf(body, 0);
  const lines = new Set([...linesOf(message, 0), error?.code ?? '', ...said]);
  const text = [...lines].filter(Boolean).join('\n').slice(0, MAX_TEXT);
  return { status, message, text, ownWords: withoutEchoes(text) };
}

function linesOf(value: Json | undefined, depth: number): string[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === 'string') {
    // Gateways pass the provider's error on as a JSON string.
    const wrapped = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
    return wrapped === undefined ? [value] : linesOf(wrapped, depth + 1);
  }
  if (Array.isArray(value)) return value.flatMap((entry) => linesOf(entry, depth + 1));
  if (!isObject(value)) return [];
  if (Array.isArray(value.loc)) return [`${asArray(value.loc).join('.')}: ${value.msg} [type=${value.type}]`];
  return Object.values(value).flatMap((member) => linesOf(member, depth + 1));
}
