import type { ReplyError } from '../../../model/block';
import type { Failure, FailureKind } from '../../../model/block-event';
import { UserError } from '../../../model/errors';
import { type HeaderList, headerValue } from '../../../model/headers';
import { defined } from '../content';

export const OVERFLOW_CODE = 'context_length_exceeded';
export const OVERFLOW_PHRASE = 'prompt is too long';

const OVERFLOW_WORDINGS = [
  /maximum (context|prompt|model) length/,
  /exceed(s|ed)?[ _](the )?(\w+'s )?(available |maximum |max )?context/,
  /context[ _](length|size|window|limit)[ _](has been |is |was )?exceed/,
  /(longer|greater|larger) than the (model's )?(maximum )?(context|model) (length|size|window)/,
  /(prompt|input) (is )?too (long|large)/,
  /(not|n't) fit (in|into|within) (the )?(model's )?context/,
  /input token count .{0,30}exceeds the maximum/,
  /prompt token count of \d+ exceeds|prompt exceeds max length|range of input length should be/,
  /exceeds the maximum allowed input length|but the configured context size is/,
  /tokens \+ `max_new_tokens` must be/,
  // vLLM gives the output what the prompt leaves of the context. Clients themselves send -1, for no limit.
  /max_tokens must be at least 1, got -(?!1\b)/,
  /too large for model with \d+ maximum context/,
  /exceeded model token limit|context (the )?overflows|reduce the length of the (messages|input)/,
];

export const saysOverflow = (text: string): boolean =>
  OVERFLOW_WORDINGS.some((wording) => wording.test(text.toLowerCase()));

/** In a range such as `[16,512]` or `(0,100]`, the comma parts two numbers. */
const RANGE_OR_COMMA = /(\[-?[\d.]+,[1-9]\d\d[\])]|\(-?[\d.]+,[1-9]\d\d\])|(?<=\d),(?=\d{3}\b)/g;

/** `8,192` as `8192`. */
export const withPlainNumbers = (text: string): string => text.replace(RANGE_OR_COMMA, '$1');

const TOKEN_COUNTS = [
  /(?<sent>\d+) tokens > (?<limit>\d+)/,
  /\((?<sent>\d+)(?: tokens)?\) (?:exceeds|is longer than) the [\w' ]{1,40}\((?<limit>\d+)/,
  /context length is (?<limit>\d+) tokens.{1,60}?(?:resulted in|has) (?<sent>\d+)/,
];

function tokensIn(message: string): Failure['tokens'] {
  const plain = withPlainNumbers(message);
  const counts = TOKEN_COUNTS.map((wording) => wording.exec(plain)?.groups).find(Boolean);
  const [sent, limit] = [Number(counts?.sent), Number(counts?.limit)];
  return sent > limit ? { sent, limit } : undefined;
}

const UNKNOWN_MODEL =
  /model_not_found|\b(unknown|invalid|unsupported|no such) model\b(?! or | \w+ (type|parameter))|not a valid model|\bmodels?\b[^.]{0,3}\S{0,200} (is |was )?(not found|does not exist)|^not_found_error model: /i;

function kindOf(words: string, status: number): FailureKind {
  if (/insufficient_quota|billing_(error|hard_limit)/.test(words) || status === 402) return 'quota';
  if (status === 429 || /rate.?limit|RESOURCE_EXHAUSTED|throttlingException/i.test(words)) return 'rate-limit';
  if (saysOverflow(words)) return 'overflow';
  if (status === 503 || status === 529 || /overloaded/i.test(words)) return 'overloaded';
  return status < 500 && UNKNOWN_MODEL.test(words) ? 'unknown-model' : 'other';
}

/** For an error that came under status 200. */
const STATUSES: Record<FailureKind, number> = {
  overflow: 400,
  'rate-limit': 429,
  quota: 429,
  overloaded: 503,
  'unknown-model': 404,
  other: 502,
};

function delayIn(message: string, headers: HeaderList): number | undefined {
  const [, amount, unit] = /(?:try again|retry) in (\d+(?:\.\d+)?) ?(ms|s)/i.exec(message) ?? [];
  const delays = [
    Number(headerValue(headers, 'retry-after-ms')) / 1000,
    Number(headerValue(headers, 'retry-after')),
    Number(amount) / (unit === 'ms' ? 1000 : 1),
  ];
  return delays.find((seconds) => seconds >= 0);
}

/** The start of an error tells its kind. The rest may be a copy of the request. */
const TELLING_CHARACTERS = 1000;

/** What a server's error means to a client. */
export function failureOf({ message, code }: ReplyError, head: { status: number; headers: HeaderList }): Failure {
  const start = message.slice(0, TELLING_CHARACTERS);
  const inCode = /^[45]\d\d$/.test(code ?? '') ? Number(code) : undefined;
  const byClient = /^invalid_(request_error|prompt|argument)$/i.test(code ?? '') ? 400 : undefined;
  const given = head.status >= 400 ? head.status : (inCode ?? byClient);
  const kind = kindOf(`${code ?? ''} ${start}`, given ?? 200);
  return defined({
    kind,
    // Some servers answer an overflow with 500, and clients would send it again.
    status: kind === 'overflow' ? STATUSES.overflow : (given ?? STATUSES[kind]),
    message,
    code,
    retryAfter: delayIn(start, head.headers),
    tokens: kind === 'overflow' ? tokensIn(start) : undefined,
  });
}

/** Anthropic's own status for an overloaded server. */
export const OVERLOADED = 529;

/** The status for the clients of any other API. */
export const usualStatus = ({ status }: Failure): number => (status === OVERLOADED ? 503 : status);

/** A failure that Midstream itself found. */
export const ownFailure = (status: number, message: string, code?: string): Failure =>
  defined({ kind: 'other', status, message, code });

/** The server's words, led by the phrase that agents take as the sign to compact. */
export function wordsOfFailure({ kind, message, tokens }: Failure): string {
  if (kind !== 'overflow' || message.startsWith(OVERFLOW_PHRASE)) return message;
  const counts = tokens ? `${tokens.sent} tokens > ${tokens.limit} maximum. ` : '';
  return `${OVERFLOW_PHRASE}: ${counts}${message}`;
}

/** A request that Midstream refuses, with the status and the code that the client's API has for the case. */
export class RefusedRequest extends UserError {
  readonly failure: Failure;

  constructor(status: number, message: string, code?: string) {
    super(message);
    this.failure = ownFailure(status, message, code);
  }
}
