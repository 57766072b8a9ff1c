import { Buffer } from 'node:buffer';

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array): Buffer =>
  bytes instanceof Buffer ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** UTF-8 without its byte-order mark. Invalid bytes become U+FFFD. */
export function utf8(bytes: Uint8Array): string {
  const text = asBuffer(bytes).toString();
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}
