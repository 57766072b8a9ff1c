import type { Notice } from '../service/engine';

/** For whoever has no window open. A message can quote captured text, so control characters are left out. */
export function reportNotice({ message }: Notice): void {
  process.stderr.write(`midstream: ${message.replace(/\p{Cc}/gu, ' ')}\n`);
}
