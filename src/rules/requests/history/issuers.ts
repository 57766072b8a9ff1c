import { z } from 'zod';
import { upstreamOf } from '../../../model/settings';
import type { RuleRequest } from '../../rule';
import { fingerprint } from './digest';

export const refusedOption = z.object({
  refused: z
    .array(z.string())
    .default([])
    .describe('Fingerprints of further signatures or encrypted contents to drop. A fix fills them in.'),
});

/** Tells whether a signature or an encrypted content came from another server, or was refused by this one. */
export function foreignTest({ recall, url }: RuleRequest, refused: string[]): (seal: string) => boolean {
  const elsewhere = recall.replies.filter(({ upstream }) => upstream !== upstreamOf(url));
  const seals = new Set(
    elsewhere
      .flatMap(({ blocks }) => blocks)
      .flatMap((block) => [block.signature, block.kind === 'reasoning' ? block.encrypted : undefined]),
  );
  return (seal) => seals.has(seal) || (refused.length > 0 && refused.includes(fingerprint(seal)));
}
