import { clientSaw } from '../../model/capture';
import type { Decoded } from '../../model/decoded';
import { asObject } from '../../model/json';
import { linesOf } from './lines';
import { type Violation, violationsIn, withoutEchoes } from './violations';

/** What a server said when it failed an exchange, with an error status or inside a 200. */
export interface Refusal {
  status: number;
  /** The error's own message. */
  message: string;
  /** All that the error says, a line each: its message, code and parameter, and any error it wraps. */
  text: string;
  /** The same without what a validator echoes of the request. */
  ownWords: string;
  violations: Violation[];
}

/** Validators echo the whole request. Nothing past this says anything new, and patterns stay cheap. */
const MAX_TEXT = 200_000;
const MAX_WORDS = 40_000;

/** These are about the account, the load or the time, whatever words come with them. */
export const NOT_THE_REQUEST = [401, 402, 403, 407, 408, 409, 423, 429, 451, 498, 499, 503, 504, 522, 524, 529];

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
  const message = error?.message ?? '';
  // Inside a 200, the event holds more than the error.
  const { error: own, response: failed } = asObject(frame?.json);
  const body = status < 400 ? (own ?? asObject(failed).error) : (frame?.json ?? frame?.data);
  const lines = new Set([...linesOf(message), error?.code ?? '', ...linesOf(body)]);
  const text = [...lines].filter(Boolean).join('\n').slice(0, MAX_TEXT);
  const violations = violationsIn(text);
  return { status, message, text, violations, ownWords: withoutEchoes(text, violations).slice(0, MAX_WORDS) };
}

const STOCK_WORDS = new Set(
  `a an the is was are were not no of in or to from for one more this your please check documentation bad invalid valid
   illegal incorrect improperly formed malformed rejected failed unprocessable entity request response body payload json
   parse deserialize validation contains specified argument arguments param params parameter parameters input message
   messages format api provider upstream returned error status code type id none`.split(/\s+/),
);

/** Whether the server said no more than that the request is bad. One other word may be a gateway's name. */
export function givesNoReason({ ownWords }: Refusal): boolean {
  const words = ownWords
    .slice(0, 1000)
    .replace(/\(.*?\)|\[.*?]|\S*(\d|Error|Exception)\S*|请求|参数|错误|非法|有误|无效|请检查文档/g, ' ')
    .replace(/(?<=[a-z])[A-Z]/g, ' $&')
    .toLowerCase();
  return new Set(words.match(/[a-z]+|\p{L}/gu)?.filter((word) => !STOCK_WORDS.has(word))).size <= 1;
}
