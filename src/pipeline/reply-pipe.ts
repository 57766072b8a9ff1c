import type { Framing } from '../model/frame';
import { type HeaderList, headerValue, withHeader } from '../model/headers';
import { parseJson } from '../model/json';
import { LIMITS } from '../model/limits';
import { framingOf } from '../wire/framers';
import { applyEdits } from '../wire/splice';
import { utf8 } from '../wire/text';
import type { ChangeLog } from './change-log';
import { editHeaders } from './edit-headers';
import { type NamedRewriter, StreamRewriter } from './stream-rewriter';

export interface ReplyHead {
  status: number;
  headers: HeaderList;
}

/**
 * One reply on its way to the client, with its content encoding removed. Send `head` as soon as it is set, and then
 * whatever `push` and `end` return; on a WebSocket each array is one message. Nothing in it throws.
 */
export interface Pipe {
  /** The head for the client, less any change of length or encoding. Null while the body is held. */
  readonly head: ReplyHead | null;
  /** Whether what the client gets has differed from what the server sent, so far. */
  readonly changed: boolean;
  /** Whether it is settled that nothing will change. */
  readonly untouched: boolean;
  /** Whether it tells the client of a cut in the reply itself, so that the connection need not be cut. */
  readonly endsItself?: boolean;
  /** The last piece, if the client can make sense of it only when it arrives apart from those before it. */
  readonly apart?: Uint8Array;
  push(chunk: Uint8Array): Uint8Array[];
  /** `clean` is false when the connection was cut. */
  end(clean: boolean): Uint8Array[];
  /** Whether `tick` may have anything to say. */
  readonly ticks: boolean;
  /** To be called each second. Gives what to send, or `over` when the reply should be ended as if whole. */
  tick(): Uint8Array[] | 'over';
}

/** Enough of a body's start to tell a stream from a document. */
const SNIFF_BYTES = 6;

/** One reply on its way through the rules. */
export class ReplyPipe implements Pipe {
  head: ReplyHead | null = null;
  private mode: 'undecided' | 'whole' | 'untouched' | StreamRewriter = 'undecided';
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  private rewriters: NamedRewriter[] = [];
  private draft: ReplyHead;
  /** The rules of a stream that is held, to be converted. */
  private heldStream: StreamRewriter | undefined;

  constructor(
    head: ReplyHead,
    private readonly options: { socket: boolean; wantsStream: boolean },
    private readonly rewritersFor: (streamed: boolean) => NamedRewriter[],
    private readonly changeLog: ChangeLog,
  ) {
    this.draft = { status: head.status, headers: head.headers };
    const declared = options.socket ? 'messages' : framingOf(headerValue(head.headers, 'content-type'));
    // Servers mislabel both ways, most often an error. Its first bytes settle it.
    if (declared !== 'whole' && (options.socket || head.status < 300)) this.decide(declared);
  }

  get changed(): boolean {
    return this.changeLog.changes.some((change) => change.leg === 'reply');
  }

  get untouched(): boolean {
    return this.mode === 'untouched' && !this.changed;
  }

  get ticks(): boolean {
    return this.mode === 'undecided' || this.rewriters.some(({ rewriter }) => rewriter.tick);
  }

  tick(): Uint8Array[] | 'over' {
    return this.mode instanceof StreamRewriter ? this.mode.tick() : [];
  }

  push(chunk: Uint8Array): Uint8Array[] {
    if (this.mode instanceof StreamRewriter) return this.mode.push(chunk);
    if (this.mode === 'untouched') return [chunk];
    this.held.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes > LIMITS.bodyBytes) {
      this.changeLog.notes.push({
        kind: 'unread',
        message: 'The reply was too large for rules, and passed unchanged.',
      });
      this.leaveUntouched();
    } else if (this.mode === 'undecided') {
      const start = Buffer.concat(this.held);
      if (start.toString('latin1', 0, 4096).trimStart().length >= SNIFF_BYTES || start.length > 4096) this.sniff(start);
    }
    return this.head ? this.held.splice(0).flatMap((piece) => this.push(piece)) : [];
  }

  end(clean: boolean): Uint8Array[] {
    if (this.mode === 'undecided') this.sniff(Buffer.concat(this.held));
    if (this.mode === 'whole') return this.endHeld(clean);
    const rest = this.held.splice(0).flatMap((piece) => this.push(piece));
    return this.mode instanceof StreamRewriter ? [...rest, ...this.mode.end(clean)] : rest;
  }

  private sniff(start: Uint8Array): void {
    const framing = framingOf(headerValue(this.draft.headers, 'content-type'), start);
    const isDocument = framing === 'json-array' && (!this.options.wantsStream || this.draft.status >= 300);
    this.decide(isDocument ? 'whole' : framing);
  }

  private decide(framing: Framing): void {
    this.rewriters = this.rewritersFor(framing !== 'whole');
    for (const { rule, rewriter } of this.rewriters) {
      const edited = this.changeLog.attempt(rule, 'reply', () => editHeaders(this.draft.headers, rewriter.headers));
      this.draft = { ...this.draft, headers: edited?.headers ?? this.draft.headers };
      for (const name of edited?.names ?? []) this.changeLog.changed(rule, 'reply', `header ${name}`);
    }
    const isInPlaceOnly = framing === 'eventstream' || framing === 'json-array';
    const onEvents = this.rewriters.filter(({ rewriter: { event, finish, inPlace } }) =>
      isInPlaceOnly ? inPlace : event || finish,
    );
    const stream =
      framing !== 'whole' && onEvents.length > 0 ? new StreamRewriter(framing, onEvents, this.changeLog) : undefined;
    this.leaveUntouched();
    if (this.rewriters.some(({ rewriter }) => rewriter.convert || (framing === 'whole' && rewriter.body))) {
      this.mode = 'whole';
      this.head = null;
      this.heldStream = stream;
    } else if (stream) this.mode = stream;
  }

  private leaveUntouched(): void {
    this.mode = 'untouched';
    this.head = this.draft;
  }

  private endHeld(clean: boolean): Uint8Array[] {
    const [held, stream] = [Buffer.concat(this.held.splice(0)), this.heldStream];
    let bytes = stream ? Buffer.concat([...stream.push(held), ...stream.end(clean)]) : this.editWhole(held, clean);
    for (const { rule, rewriter } of this.draft.status === 200 ? this.rewriters : []) {
      const converted = this.changeLog.attempt(rule, 'reply', () => rewriter.convert?.(bytes, clean));
      if (!converted) continue;
      this.changeLog.changed(rule, 'reply', 'body');
      this.draft = {
        status: converted.status,
        headers: withHeader(this.draft.headers, 'content-type', converted.contentType),
      };
      bytes = Buffer.from(converted.body);
    }
    this.leaveUntouched();
    return bytes.length ? [bytes] : [];
  }

  private editWhole(held: Uint8Array, clean: boolean): Uint8Array {
    let bytes = held;
    let json = clean ? parseJson(String(bytes).trim() || 'null') : undefined;
    for (const { rule, rewriter } of this.rewriters) {
      this.changeLog.attempt(rule, 'reply', () => {
        if (json === undefined) return;
        const result = rewriter.body?.(json) ?? [];
        const { body: edits, status } = Array.isArray(result) ? { body: result, status: this.draft.status } : result;
        if (!Number.isInteger(status) || status < 200 || status > 599) throw new Error(`${status} is not a status`);
        const edited = applyEdits(bytes, json, edits);
        if (status !== this.draft.status) this.changeLog.changed(rule, 'reply', 'status');
        this.draft = { ...this.draft, status };
        if (edited === bytes) return;
        this.changeLog.edited(rule, 'reply', edits);
        bytes = edited;
        json = parseJson(utf8(bytes));
      });
    }
    return bytes;
  }
}
