// A seal is what vouches for a part: its signature or its encrypted content. Only its maker can check it.
import { z } from 'zod';
import { sealsOf } from '../../conversation/similarity';
import type { Content } from '../../model/block';
import type { Part } from '../../model/prompt';
import { upstreamOf } from '../../model/settings';
import type { Context } from '../rule';
import { fingerprint } from '../support/digest';

export const refusedOption = z.object({
  refused: z
    .array(z.string())
    .default([])
    .describe('Fingerprints of further signatures or encrypted contents that the server refuses. A fix fills them in.'),
});
type Refused = z.infer<typeof refusedOption>;

/** Empty where the part has none. */
export const sealOf = (part: Content): string => sealsOf(part)[0] ?? '';

/** The option that names the seals of these parts without holding them. */
export function sealsRefused(parts: readonly Content[]): Partial<Refused> {
  const refused = parts.map(sealOf).filter(Boolean).map(fingerprint);
  return refused.length > 0 ? { refused } : {};
}

/** Tells whether a part's seal came from another server, or was refused by this one. */
export function foreignTest({ recall, url, options }: Context<Refused>): (part: Content) => boolean {
  const upstream = upstreamOf(url);
  const elsewhere = recall.replies.filter((reply) => reply.upstream !== upstream);
  const seals = new Set(elsewhere.flatMap(({ blocks }) => blocks.flatMap(sealsOf)));
  const refused = new Set(options.refused);
  return (part) =>
    sealsOf(part).some((seal) => seals.has(seal) || (refused.size > 0 && refused.has(fingerprint(seal))));
}

/**
 * A server stops at the first thought that it cannot verify, so later ones of the same make are suspect too. `named`
 * are those that its words point at, and `genuine` is the form of its own seals.
 */
export function suspectsAmong(thoughts: Part[], named: Part[], genuine: RegExp): Part[] {
  const isBare = (part: Part): boolean => !sealOf(part);
  const isOdd = (part: Part): boolean => !genuine.test(sealOf(part));
  const candidates = named.length > 0 ? named : thoughts;
  const first = candidates.find(isBare) ?? candidates.find(isOdd) ?? candidates[0];
  if (!first) return [];
  const isAlike = [isBare, isOdd].find((test) => test(first)) ?? (() => true);
  return thoughts.slice(thoughts.indexOf(first)).filter(isAlike);
}
