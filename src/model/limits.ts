const MIB = 1024 * 1024;

/** Past one of these, traffic passes unread and marked, or a file is refused. */
export const LIMITS = {
  /** Bytes kept of one model request or reply, and the largest body that a rule edits. */
  bodyBytes: 64 * MIB,
  /** Bytes kept of one body that is not model traffic. */
  plainBodyBytes: 4 * MIB,
  eventBytes: 32 * MIB,
  /** In one reply. Real events reach `bodyBytes` first. */
  events: 1_000_000,
  decompressedBytes: 128 * MIB,
  /**
   * A body may expand past `bytes` only while it stays within `times` its packed size, and past `events` only while it has
   * a packed byte for each. A stream that is packed event by event takes a dozen bytes or more for each.
   */
  expansion: { times: 40, bytes: 8 * MIB, events: 50_000 },
  /** Of the responses that are kept for translated clients to name in a later request. */
  keptResponseBytes: 64 * MIB,
  jsonDepth: 256,
  importBytes: 500 * MIB,
} as const;
