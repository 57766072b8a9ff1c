import { Buffer } from 'node:buffer';

// Steps over the bytes of JSON without checking them. Each `skip` gives the offset after what it is named for.

export const QUOTE = 0x22;
const BACKSLASH = 0x5c;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const OPEN_ARRAY = 0x5b;

export const isSpace = (byte: number | undefined): boolean =>
  byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
export const isClose = (byte: number | undefined): boolean => byte === 0x7d || byte === 0x5d;

export function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  while (isSpace(bytes[at])) at++;
  return at;
}

/** Whether an odd number of backslashes stands before `at`, counting back to `from`. */
function isEscaped(bytes: Buffer, at: number, from: number): boolean {
  let first = at;
  while (first > from && bytes[first - 1] === BACKSLASH) first--;
  return (at - first) % 2 === 1;
}

/** The offset after the quote that closes the string in which `from` lies, or -1. */
function stringEnd(bytes: Buffer, from: number): number {
  let at = bytes.indexOf(QUOTE, from);
  while (at >= 0 && isEscaped(bytes, at, from)) at = bytes.indexOf(QUOTE, at + 1);
  return at < 0 ? -1 : at + 1;
}

export function skipString(bytes: Buffer, from: number): number {
  const end = stringEnd(bytes, from + 1);
  return end < 0 ? bytes.length : end;
}

/** Follows objects and arrays that may arrive in pieces, just closely enough to know where the outermost ends. */
export class Nesting {
  depth = 0;
  private opened = false;
  private inString = false;
  private escaped = false;

  get closed(): boolean {
    return this.opened && this.depth <= 0;
  }

  /** Reads up to the end of the outermost value, and gives the offset after it, or -1 when it goes on. */
  findEnd(bytes: Buffer, from: number): number {
    for (let at = from; at < bytes.length; ) {
      if (this.inString) {
        const start = this.escaped ? at + 1 : at;
        at = stringEnd(bytes, start);
        this.inString = at < 0;
        this.escaped = at < 0 && isEscaped(bytes, bytes.length, start);
        if (at < 0) break;
        continue;
      }
      const byte = bytes[at++];
      if (byte === QUOTE) this.inString = true;
      else if (isClose(byte) && --this.depth === 0) return at;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        this.depth++;
        this.opened = true;
      }
    }
    return -1;
  }

  /** Reads all of a piece, past the end of a value too. */
  read(piece: string): void {
    if (this.inString && !this.escaped && !piece.includes('"') && !piece.includes('\\')) return;
    const bytes = Buffer.from(piece);
    for (let at = 0; at >= 0 && at < bytes.length; ) at = this.findEnd(bytes, at);
  }
}

export function skipValue(bytes: Buffer, from: number): number {
  const first = bytes[from];
  if (first === QUOTE) return skipString(bytes, from);
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
    const end = new Nesting().findEnd(bytes, from);
    return end < 0 ? bytes.length : end;
  }
  let at = from;
  while (at < bytes.length && bytes[at] !== COMMA && !isClose(bytes[at]) && !isSpace(bytes[at])) at++;
  return at;
}

/** The text, with each string (quotes included) and each stretch between two strings mapped. */
export function mapStretches(json: string, map: (stretch: string, isString: boolean) => string): string {
  const bytes = Buffer.from(json);
  const stretches: string[] = [];
  for (let at = 0; at < bytes.length; ) {
    const isString = bytes[at] === QUOTE;
    const next = isString ? skipString(bytes, at) : bytes.indexOf(QUOTE, at);
    const end = next < 0 ? bytes.length : next;
    stretches.push(map(bytes.toString('utf8', at, end), isString));
    at = end;
  }
  return stretches.join('');
}

/** The text, with each number outside its strings replaced. */
export const replaceNumbers = (json: string, replace: (number: string) => string): string =>
  mapStretches(json, (stretch, isString) => (isString ? stretch : stretch.replace(/-?\d[\d.eE+-]*/g, replace)));
