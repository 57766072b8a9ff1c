import { CR, LF, type Payload, type Syntax } from './syntax';
import { utf8 } from './text';

function readEvent(frame: Uint8Array): Payload {
  let name: string | null = null;
  let data: string | null = null;
  for (const line of utf8(frame).split(/\r\n|\r|\n/)) {
    const colon = line.indexOf(':');
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? '' : line.slice(line[colon + 1] === ' ' ? colon + 2 : colon + 1);
    if (field === 'event') name = value;
    else if (field === 'data') data = data === null ? value : `${data}\n${value}`;
  }
  return { name, data };
}

/** Server-sent events: a frame runs to the end of a blank line. Lines end in LF, CRLF or CR. */
export function sseSyntax(): Syntax {
  let lineIsEmpty = true;
  let afterCr = false;
  // A blank line that ends in CR closes the frame, but the next byte decides whether an LF belongs to it.
  let closing = false;
  return {
    findEnd(chunk, from) {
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
          while (at + 1 < chunk.length && (chunk[at + 1] as number) > CR) at++;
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
