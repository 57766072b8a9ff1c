import { decodeCapture } from '../apis';
import { transportFor } from '../fixtures/sides';
import { type Capture, type CapturedRequest, type CapturedResponse, chunksOf } from '../model/capture';
import { headerValue } from '../model/headers';
import { bodyOf, decompressed } from '../wire/bodies';
import { parseBytes } from '../wire/parse';

/** Of an exchange that was broken off. Many clients leave on reading the closing event, and have missed nothing. */
export function reachedItsEnd(capture: Capture, request: CapturedRequest, reply: CapturedResponse): boolean {
  const length = headerValue(reply.headers, 'content-length');
  if (Number(length) === reply.body.bytes.length) return true;
  const transport = transportFor(capture, request);
  const { response } = decodeCapture({
    ...capture,
    transport,
    request,
    forwarded: null,
    response: reply,
    delivered: null,
  });
  if (!response) return false;
  if (response.framing === 'whole') return parseBytes(decompressed(reply).body.bytes) !== undefined;
  return response.reply.terminated || response.reply.error !== null;
}

/** What came after missing bytes would not join up with what came before them. */
export function upToGap(reply: CapturedResponse): CapturedResponse {
  let room = reply.body.gaps[0]?.offset ?? Number.POSITIVE_INFINITY;
  const pieces = [...chunksOf(reply.body)].flatMap(({ bytes, at }) => {
    const kept = bytes.subarray(0, room);
    room -= kept.length;
    return kept.length > 0 ? { bytes: kept, at } : [];
  });
  return { ...reply, body: bodyOf(pieces) };
}
