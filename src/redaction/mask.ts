import type { Capture, Note, SocketMessage, Transport } from '../model/capture';
import { MASK } from '../model/credentials';
import { bodyOf, type Message } from '../wire/bodies';
import type { KnownCredentials } from './known';
import { type Cleaning, cleaned, type Replacement, replacedInBody, replacedInSocket, withheld } from './replace';
import { replaced, type Span } from './spans';
import { CredentialWatch } from './watch';

const MASKED_NOTE: Note = {
  kind: 'masked',
  message: `A body repeated a credential, which is recorded as ${MASK}. The client and the server got the real bytes.`,
};

/** Takes known credentials, and nothing else, out of what is about to be stored. */
export class Masker {
  readonly #replacement: Replacement;

  constructor(
    readonly known: KnownCredentials,
    replacement?: Replacement,
  ) {
    const inText = (text: string): Span[] => known.find(text);
    this.#replacement = replacement ?? {
      search: {
        inText,
        inPlainText: inText,
        inLiteral: ({ kind, value, key }) => (kind === 'number' ? [] : known.find(value, key)),
      },
      nameOf: () => MASK,
    };
  }

  text(text: string): string {
    const { search, nameOf } = this.#replacement;
    return replaced(text, search.inText(text), nameOf);
  }

  /** The same message, unless its body holds one. */
  body<T extends Message>(message: T, transport: Transport): T {
    if (!this.#showsOne(message, transport)) return message;
    return replacedInBody(message, transport, this.#replacement) ?? withheld(message);
  }

  socket(messages: SocketMessage[]): SocketMessage[] {
    const holdsOne = (sender: string): boolean =>
      this.#showsOne({ headers: [], body: bodyOf(messages.filter(({ from }) => from === sender)) }, 'websocket');
    return holdsOne('client') || holdsOne('server') ? replacedInSocket(messages, this.#replacement) : messages;
  }

  /** `bodies` does the masking of bodies, for a caller that has watched them arrive. */
  capture(capture: Capture, bodies?: Pick<Cleaning, 'message' | 'socket'>): Capture {
    if (this.known.isEmpty) return capture;
    let changed = false;
    const masked = cleaned(capture, {
      text: (text) => this.text(text),
      url: (url) => this.text(url),
      message: (original) => {
        const message = bodies?.message(original) ?? this.body(original, capture.transport);
        changed ||= message !== original;
        return { ...message, headers: message.headers.map(([name, value]) => [name, this.text(value)]) };
      },
      socket: (original) => {
        const messages = bodies?.socket(original) ?? this.socket(original);
        changed ||= messages.some((message, at) => message !== original[at]);
        return messages;
      },
    });
    const isNoted = masked.notes.some(({ kind }) => kind === MASKED_NOTE.kind);
    return changed && !isNoted ? { ...masked, notes: [...masked.notes, MASKED_NOTE] } : masked;
  }

  #showsOne({ headers, body }: Message, transport: Transport): boolean {
    if (this.known.isEmpty || !body.bytes.length) return false;
    const watch = new CredentialWatch(this.known, headers, transport);
    watch.push(body);
    watch.end();
    return watch.found;
  }
}
