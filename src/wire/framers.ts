import { Buffer } from 'node:buffer';
import type { Frame, Framer, Framing } from '../model/frame';
import { parseJson } from '../model/json';
import { LIMITS } from '../model/limits';
import { eventStreamSyntax, looksLikeEventStream } from './eventstream';
import { jsonArraySyntax } from './json-array';
import { parseCaptured } from './parse';
import { sseSyntax } from './sse';
import { LF, type Payload, type Syntax } from './syntax';
import { utf8 } from './text';

const readText = (frame: Uint8Array): Payload => ({ data: utf8(frame) });

const SYNTAXES: Record<Framing, () => Syntax> = {
  sse: sseSyntax,
  'json-array': jsonArraySyntax,
  eventstream: eventStreamSyntax,
  ndjson: () => ({
    findEnd: (chunk, from) => chunk.indexOf(LF, from) + 1 || -1,
    endsWhole: (rest) => parseJson(utf8(rest)) !== undefined,
    read: (frame) => ({ data: utf8(frame).trim() || null }),
  }),
  messages: () => ({ findEnd: (chunk) => chunk.length, endsWhole: () => true, read: readText }),
  whole: () => ({ findEnd: () => -1, endsWhole: () => true, read: readText }),
};

/**
 * Holds the bytes of the frame in progress. A frame over the limit comes out unread, in pieces of that size. After too
 * many frames, each chunk comes out unread.
 */
class SyntaxFramer implements Framer {
  private held: Uint8Array[] = [];
  private heldSize = 0;
  private oversized = false;
  private index = 0;
  private offset = 0;
  private mostEvents = 1;

  constructor(
    private readonly syntax: Syntax,
    private readonly limit: number,
    private readonly eventLimit: () => number,
  ) {}

  push(chunk: Uint8Array): Frame[] {
    const frames: Frame[] = [];
    // A limit that has been passed stays, since the place of the next frame is lost.
    if (this.index <= this.mostEvents) this.mostEvents = this.eventLimit();
    for (let from = 0; from < chunk.length; ) {
      if (this.index >= this.mostEvents) return [...frames, this.frame(this.take(chunk.subarray(from)), false)];
      const found = this.syntax.findEnd(chunk, from);
      const end = found < 0 ? chunk.length : found;
      while (this.heldSize + end - from > this.limit) {
        const cut = from + this.limit - this.heldSize;
        this.oversized = true;
        frames.push(this.frame(this.take(chunk.subarray(from, cut)), false));
        from = cut;
      }
      const piece = end - from === chunk.length ? chunk : chunk.subarray(from, end);
      if (found < 0) {
        this.held.push(new Uint8Array(piece));
        this.heldSize += piece.length;
      } else {
        frames.push(this.frame(this.take(piece), true));
        this.oversized = false;
      }
      from = end;
    }
    return frames;
  }

  end(): Frame[] {
    if (this.heldSize === 0) return [];
    const rest = this.take(new Uint8Array());
    return [this.frame(rest, this.syntax.endsWhole(rest))];
  }

  private take(last: Uint8Array): Uint8Array {
    if (this.heldSize === 0) return last;
    const bytes = Buffer.concat([...this.held, last]);
    this.held = [];
    this.heldSize = 0;
    return bytes;
  }

  private unread(): Payload | null {
    if (this.index >= this.mostEvents)
      return { data: null, problem: `it is past the limit of ${this.mostEvents} events` };
    return this.oversized
      ? { data: null, problem: `it is larger than the limit of ${this.limit / 2 ** 20} MiB` }
      : null;
  }

  private frame(bytes: Uint8Array, complete: boolean): Frame {
    const payload = this.unread() ?? this.syntax.read(bytes);
    const { name = null, data } = payload;
    const parsed = data === null ? undefined : parseCaptured(data);
    const frame: Frame = { index: this.index++, offset: this.offset, bytes, name, data, json: parsed?.json, complete };
    const problem = payload.problem ?? parsed?.problem;
    if (problem) frame.problem = problem;
    this.offset += bytes.length;
    return frame;
  }
}

/** A frame's bytes may be a view of the chunk that completed it. For `messages`, push one message at a time. */
export function createFramer(framing: Framing, eventLimit = (): number => LIMITS.events): Framer {
  return new SyntaxFramer(SYNTAXES[framing](), framing === 'whole' ? LIMITS.bodyBytes : LIMITS.eventBytes, eventLimit);
}

function declaredFraming(contentType = ''): Framing {
  if (/amazon\.eventstream/i.test(contentType)) return 'eventstream';
  if (/event-stream/i.test(contentType)) return 'sse';
  return /nd-?json|jsonl|json-?lines/i.test(contentType) ? 'ndjson' : 'whole';
}

/** A first line that is a whole object, and is followed by another or says that more will come. */
function looksLikeLines(text: string): boolean {
  const end = text.indexOf('\n');
  if (end < 0) return false;
  const line = text.slice(0, end);
  return (/^\s*\{/.test(text.slice(end)) || line.includes('"done":false')) && parseJson(line) !== undefined;
}

const SNIFFED_BYTES = 256 * 1024;

/** How a body is framed. Its first bytes overrule a content type that is missing or wrong. */
export function framingOf(contentType: string | undefined, start?: Uint8Array): Framing {
  const declared = declaredFraming(contentType);
  if (!start) return declared;
  if (looksLikeEventStream(start)) return 'eventstream';
  const text = utf8(start.subarray(0, SNIFFED_BYTES)).trimStart();
  if (/^(data|event|id|retry)?:/.test(text)) return 'sse';
  if (/^\[\s*(\{|$)/.test(text)) return 'json-array';
  if (text.startsWith('<')) return 'whole';
  if (!text.startsWith('{')) return declared;
  if (declared === 'ndjson') return /^\{\s*\n/.test(text) ? 'whole' : 'ndjson';
  return looksLikeLines(text) ? 'ndjson' : 'whole';
}
