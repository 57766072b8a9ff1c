import { Buffer } from 'node:buffer';

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** UTF-8 without its byte-order mark. Invalid bytes become U+FFFD. */
export function utf8(bytes: Uint8Array): string {
  const text = asBuffer(bytes).toString('utf8');
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

/** The byte order of UTF-16 text, from its mark or from the zero bytes of its first two ASCII characters. */
function utf16Order([a, b, c, d]: Uint8Array): 'little' | 'big' | null {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'little';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'big';
  return null;
}

export const isUtf16 = (bytes: Uint8Array): boolean => utf16Order(bytes) !== null;

/** A text file as editors and shells save one: UTF-8, or the UTF-16 that PowerShell writes, with or without a mark. */
export function decodeTextFile(bytes: Uint8Array): string {
  const order = utf16Order(bytes);
  if (!order) return utf8(bytes);
  const pairs = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (order === 'big' ? pairs.swap16() : pairs).toString('utf16le').replace(/^\uFEFF/, '');
}
