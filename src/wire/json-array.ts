import type { Syntax } from './syntax';
import { utf8 } from './text';

const [QUOTE, BACKSLASH, OPEN, CLOSE] = [0x22, 0x5c, 0x7b, 0x7d];

/** A streamed array of objects: a frame is one object with the punctuation before it. The closing bracket comes alone. */
export function jsonArraySyntax(): Syntax {
  let depth = 0;
  let inString = false;
  let escaped = false;
  return {
    findEnd(chunk, from) {
      for (let at = from; at < chunk.length; at++) {
        const byte = chunk[at];
        if (escaped) escaped = false;
        else if (byte === QUOTE) inString = !inString;
        else if (inString) escaped = byte === BACKSLASH;
        else if (byte === OPEN) depth++;
        else if (byte === CLOSE && depth > 0 && --depth === 0) return at + 1;
      }
      return -1;
    },
    endsWhole: (rest) => depth === 0 && utf8(rest).trimEnd().endsWith(']'),
    read(frame) {
      const text = utf8(frame);
      const start = text.search(/[^\s[\],]/);
      return { data: start < 0 ? null : text.slice(start) };
    },
  };
}
