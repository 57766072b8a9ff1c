import type { Capture, Transport } from '../model/capture';
import { MASK } from '../model/credentials';
import { parseJson } from '../model/json';
import type { Message } from '../wire/bodies';
import { KnownCredentials } from './known';
import { literalsOf } from './literals';
import { Masker } from './mask';
import { isNoSecret } from './named-values';
import { withoutTermDigits } from './ordinary-words';
import { cleaned } from './replace';
import type { Namer, Span } from './spans';
import { isName } from './structure';

/** A user's name, an address or a pattern's match is found wherever it counts. */
const REPEATED_KINDS = ['key', 'private-key', 'password', 'identity'];
/** Elsewhere, these most likely mean something else: a number, a word, a few words, and a variable such as `password2`. */
const AMBIGUOUS = [
  /^\d*$/,
  /^[A-Z]?[a-z]{1,11}$/,
  /^(?=.{0,19}$)[A-Za-z]+(?:[-_. ][A-Za-z]+)+$/,
  /^[A-Za-z_.]*(?:password|key|token)_?\d?$/i,
];
const SHORTEST = 6;
/** Searching for a secret costs with its length. A private key is shorter than this. */
const LONGEST = 16_384;

const LABEL_PART = /^(?:[A-Z]?[a-z]+\d?|[A-Z]+|[A-Za-z]?\d+[A-Za-z]?)$/;
const MODEL_IN_URL = /(\/(?:models?|deployments)\/[^/?#]*)/;

/** Words and numbers, as in `claude-sonnet-4-5` or `user-profile-v2`. A name such as `CACHE_KEY` often holds one. */
function isLabel(value: string): boolean {
  const parts = value.split(/[-_./:]/);
  if (parts.length < 2 || /secret|pass|key|token|^sk-/i.test(value)) return false;
  return /[A-Za-z]{3}/.test(value) && parts.every((part) => LABEL_PART.test(part));
}

function isPlausible(kind: string, secret: string): boolean {
  if (secret.length < SHORTEST || secret.length > LONGEST || secret.includes(MASK)) return false;
  const words = withoutTermDigits(secret);
  const spelling = words === secret ? secret : words.toLowerCase();
  if (AMBIGUOUS.some((form) => form.test(spelling))) return false;
  return !isNoSecret(secret, true) && !(kind === 'key' && isLabel(secret));
}

/** The spans of a text, less those in the names of its members if it is JSON. */
function outsideNames(text: string, spans: Span[]): Span[] {
  if (spans.length === 0 || parseJson(text) === undefined) return spans;
  const names = literalsOf(text).filter(({ kind }) => kind === 'name');
  let at = 0;
  return spans.filter(({ start, end }) => {
    while ((names[at]?.end ?? Number.POSITIVE_INFINITY) <= start) at++;
    const name = names[at];
    return !name || start < name.start || end > name.end;
  });
}

/** The secrets that were told by their name or their shape, to be replaced where they stand with neither. */
export class Repeats {
  readonly #values = new KnownCredentials([], Number.POSITIVE_INFINITY);
  readonly #kinds = new Map<string, string>();
  readonly #masker: Masker;

  constructor(nameOf: Namer) {
    const inText = (text: string, member?: string): Span[] => outsideNames(text, this.#values.find(text, member));
    this.#masker = new Masker(this.#values, {
      search: {
        inText,
        inPlainText: inText,
        inLiteral: (literal) =>
          literal.kind === 'number' || isName(literal) ? [] : inText(literal.value, literal.key),
      },
      nameOf: (kind, secret) => nameOf(this.#kinds.get(secret) ?? kind, secret),
    });
  }

  /** Rises with each new one. */
  get version(): number {
    return this.#values.version;
  }

  add(kind: string, secret: string): void {
    if (this.#kinds.has(secret) || !REPEATED_KINDS.includes(kind) || !isPlausible(kind, secret)) return;
    this.#kinds.set(secret, kind);
    this.#values.learn([{ value: secret, isCookie: false }]);
  }

  text(text: string): string {
    return this.#masker.text(text);
  }

  message<T extends Message>(original: T, transport: Transport): T {
    const message = this.#masker.body(original, transport);
    return { ...message, headers: message.headers.map(([name, value]) => [name, this.text(value)]) };
  }

  capture(capture: Capture): Capture {
    if (this.#values.isEmpty) return capture;
    return cleaned(capture, {
      text: (text) => this.text(text),
      url: (url) =>
        url
          .split(MODEL_IN_URL)
          .map((part, at) => (at % 2 ? part : this.text(part)))
          .join(''),
      message: (message) => this.message(message, capture.transport),
      socket: (messages) => this.#masker.socket(messages),
    });
  }
}
