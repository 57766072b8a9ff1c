const MIN_BYTES = 2 * 1024;
const MAX_BYTES = 32 * 1024;
/** A cut falls where these bits of the hash are zero: once in 4 KiB past the minimum. */
const CUT_BITS = 0xfff00000 | 0;

/** One fixed pseudo-random number for each byte value. Another table would read old stores, but share nothing with them. */
const GEAR = new Int32Array(256);
for (let byte = 0, state = 0x2545f491; byte < GEAR.length; byte++) {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  GEAR[byte] = state;
}

/**
 * Where the leaf that begins at `start` ends: where a rolling hash of the last 32 bytes says so. The cuts follow the
 * content and not its position, so a history gives the same pieces whatever was added before or after it.
 */
export function nextCut(bytes: Uint8Array, start: number): number {
  const end = Math.min(start + MAX_BYTES, bytes.length);
  let hash = 0;
  for (let at = start + MIN_BYTES; at < end; at++) {
    hash = ((hash << 1) + (GEAR[bytes[at] as number] as number)) | 0;
    if ((hash & CUT_BITS) === 0) return at + 1;
  }
  return end;
}
