import { CR, LF, type Payload, type Syntax } from './syntax';
import { asBuffer, utf8 } from './text';

function readEvent(frame: Uint8Array): Payload {
  const text = utf8(frame);
  // Nearly every event is one line of data, perhaps after a line with its name.
  const nameEnd = text.startsWith('event: ') ? text.indexOf('\n') + 1 : 0;
  const isLastLine = text.indexOf('\n', nameEnd) === text.length - 2 && text[text.length - 1] === '\n';
  if (isLastLine && text.startsWith('data: ', nameEnd) && !text.includes('\r')) {
    const name = nameEnd ? text.slice('event: '.length, nameEnd - 1) : null;
    return { name, data: text.slice(nameEnd + 'data: '.length, -2) };
  }
  let name: string | null = null;
  let data: string | null = null;
  for (const line of text.split(/\r\n|\r|\n/)) {
    const colon = line.indexOf(':');
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? '' : line.slice(line[colon + 1] === ' ' ? colon + 2 : colon + 1);
    if (field === 'event') name = value;
    else if (field === 'data') data = data === null ? value : `${data}\n${value}`;
  }
  return { name, data };
}

/** Where the byte is next, or else the end of the chunk. */
function nextIn(chunk: Uint8Array, byte: number, from: number): number {
  const at = asBuffer(chunk).indexOf(byte, from);
  return at < 0 ? chunk.length : at;
}

/** Server-sent events: a frame runs to the end of a blank line. Lines end in LF, CRLF or CR. */
export function sseSyntax(): Syntax {
  let lineIsEmpty = true;
  let afterCr = false;
  // A blank line that ends in CR closes the frame, but the next byte decides whether an LF belongs to it.
  let closing = false;
  // These are remembered, so that a byte that the chunk lacks is searched for once.
  let nextLf = -1;
  let nextCr = -1;
  return {
    findEnd(chunk, from) {
      if (from === 0) nextLf = nextCr = -1;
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
          if (nextLf < at) nextLf = nextIn(chunk, LF, at);
          if (nextCr < at) nextCr = nextIn(chunk, CR, at);
          // The rest of the line changes no state.
          at = Math.min(nextLf, nextCr) - 1;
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
