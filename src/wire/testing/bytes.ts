import { EventStreamCodec } from '@smithy/eventstream-codec';
import { utf8 } from '../text';

/** Cuts bytes into chunks of these sizes, used in turn. */
export function split(bytes: Uint8Array, sizes: number[]): Uint8Array[] {
  const chunks: Uint8Array[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = at + (sizes[chunks.length % sizes.length] ?? Infinity);
    chunks.push(bytes.subarray(at, end));
    at = end;
  }
  return chunks;
}

/** One message of an AWS event stream. */
export function awsEvent(name: string, payload: unknown): Buffer {
  const header = name.endsWith('Exception') ? ':exception-type' : ':event-type';
  const codec = new EventStreamCodec(utf8, (text: string) => Buffer.from(text));
  const body = Buffer.from(JSON.stringify(payload));
  return Buffer.from(codec.encode({ headers: { [header]: { type: 'string', value: name } }, body }));
}
