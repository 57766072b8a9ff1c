import { Buffer } from 'node:buffer';
import { EventStreamCodec } from '@smithy/eventstream-codec';
import { messageOf } from '../model/errors';
import type { Payload, Syntax } from './syntax';
import { asBuffer, utf8 } from './text';

const LENGTH_BYTES = 4;
/** Two lengths and two checksums. */
const SMALLEST_MESSAGE = 16;

export const eventStreamCodec = new EventStreamCodec(utf8, (text: string) => Buffer.from(text));

function readMessage(frame: Uint8Array): Payload {
  if (frame.length < LENGTH_BYTES || frame.length < asBuffer(frame).readUInt32BE(0))
    return { data: null, problem: 'it is cut off' };
  try {
    const { headers, body } = eventStreamCodec.decode(frame);
    const header = (name: string): string | undefined => headers[name]?.value.toString();
    const failure = header(':error-message');
    if (failure !== undefined) {
      return { name: 'error', data: JSON.stringify({ error: { message: failure, code: header(':error-code') } }) };
    }
    return { name: header(':event-type') ?? header(':exception-type'), data: utf8(body) };
  } catch (error) {
    return { data: null, problem: messageOf(error) };
  }
}

/** A message with another payload under the same headers. */
export const withPayload = (frame: Uint8Array, data: string): Uint8Array =>
  eventStreamCodec.encode({ headers: eventStreamCodec.decode(frame).headers, body: Buffer.from(data) });

/** Whether these bytes could open an event stream: a plausible length, then a shorter length for the headers. */
export function looksLikeEventStream(start: Uint8Array): boolean {
  if (start.length < 2 * LENGTH_BYTES || start[0] !== 0) return false;
  const bytes = asBuffer(start);
  return bytes.readUInt32BE(0) >= bytes.readUInt32BE(LENGTH_BYTES) + SMALLEST_MESSAGE && bytes[5] === 0;
}

/** The AWS event stream: each message begins with its own length. */
export function eventStreamSyntax(): Syntax {
  let seen = 0;
  let length = 0;
  return {
    findEnd(chunk, from) {
      let at = from;
      for (; seen < LENGTH_BYTES; seen++) {
        if (at === chunk.length) return -1;
        length = length * 256 + (chunk[at++] ?? 0);
      }
      // After an impossible length no later boundary can be trusted, so the rest is one frame.
      const end = length < SMALLEST_MESSAGE ? Infinity : at + length - seen;
      if (end > chunk.length) {
        seen += chunk.length - at;
        return -1;
      }
      seen = length = 0;
      return end;
    },
    endsWhole: () => false,
    read: readMessage,
  };
}
