import type { Capture, Transport } from '../model/capture';
import { MASK } from '../model/credentials';
import type { Message } from '../wire/bodies';
import { KnownCredentials } from './known';
import { Masker } from './mask';
import { cleaned } from './replace';
import type { Namer } from './spans';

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

/** The secrets that were told by their name or their shape, to be replaced where they stand with neither. */
export class Repeats {
  readonly #values = new KnownCredentials([], Number.POSITIVE_INFINITY);
  readonly #kinds = new Map<string, string>();
  readonly #masker: Masker;

  constructor(nameOf: Namer) {
    this.#masker = new Masker(this.#values, (kind, secret) => nameOf(this.#kinds.get(secret) ?? kind, secret));
  }

  /** Rises with each new one. */
  get version(): number {
    return this.#values.version;
  }

  add(kind: string, secret: string): void {
    if (this.#kinds.has(secret) || !REPEATED_KINDS.includes(kind)) return;
    if (secret.length < SHORTEST || secret.length > LONGEST) return;
    if (secret.includes(MASK) || AMBIGUOUS.some((form) => form.test(secret))) return;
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
      url: (url) => this.text(url),
      message: (message) => this.message(message, capture.transport),
      socket: (messages) => this.#masker.socket(messages),
    });
  }
}
