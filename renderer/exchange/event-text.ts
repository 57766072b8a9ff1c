import type { Block } from '../../src/model/block';

/** The payload of a server-sent event, or the whole frame in any other framing. */
export function payloadOf(frame: string): string {
  const data = frame.split(/\r\n|\r|\n/).flatMap((line) => /^data: ?(.*)/s.exec(line)?.[1] ?? []);
  return data.length > 0 ? data.join('\n') : frame.trim();
}

/** Fields that every event of a stream repeats, which would push what differs out of sight. */
const BOILERPLATE =
  /"(?:id|object|created|created_at|model|system_fingerprint|service_tier|sequence_number|item_id|obfuscation|logprobs)": ?(?:"[^"\\]*"|\d+|null|\[\]), ?/g;

/** One line that tells an event from its neighbours. */
export function previewOf(frame: string, name: string | null): string {
  const payload = payloadOf(frame.slice(0, 1200));
  return payload.replace(`"type":"${name}",`, '').replace(BOILERPLATE, '').slice(0, 300);
}

export const carries = (block: Block, frame: number): boolean =>
  block.frames.some(([first, last]) => first <= frame && frame <= last);
