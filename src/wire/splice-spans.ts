const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const OPEN_ARRAY = 0x5b;

const isSpace = (byte: number | undefined): boolean => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
const isClose = (byte: number | undefined): boolean => byte === 0x7d || byte === 0x5d;

export interface Span {
  start: number;
  end: number;
}

/** An object's member or an array's element. `start` and `end` are those of its value. */
export interface Member extends Span {
  key: string | number;
  /** Where the white space before it begins. */
  lead: number;
  /** The quoted key, which is empty in an array. */
  name: Span;
  /** Where the white space before the next comma ends. */
  trail: number;
}

/** Finds where values stand in the bytes of a document that `JSON.parse` has accepted. */
export class Spans {
  readonly root: Span;
  private readonly containers = new Map<number, Member[]>();

  constructor(readonly bytes: Buffer) {
    let end = bytes.length;
    while (isSpace(bytes[end - 1])) end--;
    this.root = { start: Math.min(this.skipSpace(0), end), end };
  }

  members(container: Span): Member[] {
    const known = this.containers.get(container.start) ?? this.scan(container);
    this.containers.set(container.start, known);
    return known;
  }

  /** With duplicate keys this is the last, as in `JSON.parse`. */
  member(container: Span, key: string | number): Member | undefined {
    const opener = this.bytes[container.start];
    if (opener === OPEN_ARRAY) return typeof key === 'number' ? this.members(container)[key] : undefined;
    return opener === OPEN_OBJECT
      ? this.members(container).findLast((member) => member.key === String(key))
      : undefined;
  }

  private scan(container: Span): Member[] {
    const { bytes } = this;
    const keyed = bytes[container.start] === OPEN_OBJECT;
    const members: Member[] = [];
    for (let lead = container.start + 1; lead < container.end; ) {
      const first = this.skipSpace(lead);
      if (isClose(bytes[first])) break;
      const name = { start: first, end: keyed ? this.skipString(first) : first };
      const key = keyed ? (JSON.parse(bytes.toString('utf8', name.start, name.end)) as string) : members.length;
      const start = keyed ? this.skipSpace(bytes.indexOf(COLON, name.end) + 1) : first;
      const end = this.skipValue(start);
      const next = this.skipSpace(end);
      const more = bytes[next] === COMMA;
      members.push({ key, lead, name, start, end, trail: more ? next : end });
      if (!more) break;
      lead = next + 1;
    }
    return members;
  }

  private skipSpace(from: number): number {
    let at = from;
    while (isSpace(this.bytes[at])) at++;
    return at;
  }

  private skipString(from: number): number {
    const { bytes } = this;
    for (let at = bytes.indexOf(QUOTE, from + 1); at >= 0; at = bytes.indexOf(QUOTE, at + 1)) {
      let escapes = 0;
      while (bytes[at - 1 - escapes] === BACKSLASH) escapes++;
      if (escapes % 2 === 0) return at + 1;
    }
    return bytes.length;
  }

  private skipValue(from: number): number {
    const { bytes } = this;
    let depth = 0;
    let at = from;
    while (at < bytes.length) {
      const byte = bytes[at];
      if (depth === 0 && (byte === COMMA || isClose(byte) || isSpace(byte))) break;
      if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if (isClose(byte)) depth--;
      at = byte === QUOTE ? this.skipString(at) : at + 1;
    }
    return at;
  }
}
