import { CR, LF, type Payload, type Syntax } from './syntax';
import { asBuffer, utf8 } from './text';

function readEvent(frame: Uint8Array): Payload {
  let name: string | null = null;
  let data: string | null = null;
  const text = utf8(frame);
  for (const line of text.split(text.includes('\r') ? /\r\n|\r|\n/ : '\n')) {
    const colon = line.indexOf(':');
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? '' : line.slice(line[colon + 1] === ' ' ? colon + 2 : colon + 1);
    if (field === 'event') name = value;
    else if (field === 'data') data = data === null ? value : `${data}\n${value}`;
  }
  return { name, data };
}

/** Finds a byte in one chunk, from places that only move on. It remembers, so an absent byte is searched for once. */
function finderOf(byte: number, chunk: Buffer): (from: number) => number {
  let next = -1;
  return (from) => {
    if (next < from) next = (chunk.indexOf(byte, from) + 1 || chunk.length + 1) - 1;
    return next;
  };
}

function lineEndsOf(chunk: Uint8Array): (from: number) => number {
  const bytes = asBuffer(chunk);
  const [nextLf, nextCr] = [finderOf(LF, bytes), finderOf(CR, bytes)];
  return (from) => Math.min(nextLf(from), nextCr(from));
}

/** Server-sent events: a frame runs to the end of a blank line. Lines end in LF, CRLF or CR. */
export function sseSyntax(): Syntax {
  let lineIsEmpty = true;
  let afterCr = false;
  // A blank line that ends in CR closes the frame, but the next byte decides whether an LF belongs to it.
  let closing = false;
  let lineEnd = lineEndsOf(new Uint8Array());
  return {
    findEnd(chunk, from) {
      if (from === 0) lineEnd = lineEndsOf(chunk);
      for (let at = from; at < chunk.length; at++) {
        const byte = chunk[at];
        const secondHalf = afterCr && byte === LF;
        if (closing) {
          closing = afterCr = false;
          return secondHalf ? at + 1 : at;
        }
        afterCr = byte === CR;
        if (secondHalf) continue;
        if (byte !== LF && byte !== CR) {
          lineIsEmpty = false;
          // The rest of the line changes no state.
          at = lineEnd(at) - 1;
        } else if (!lineIsEmpty) lineIsEmpty = true;
        else if (afterCr) closing = true;
        else return at + 1;
      }
      return -1;
    },
    endsWhole: () => closing,
    read: readEvent,
  };
}
