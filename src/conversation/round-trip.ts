import { type PassingBack, passingBackIn } from '../apis/common/requests/passing-back';
import { type Block, type Content, isCall, isReasoning } from '../model/block';
import type { Api } from '../model/capture';
import type { PreviousTurn } from '../model/decoded';
import type { Part } from '../model/prompt';
import type { Mishap, Trip } from '../model/turn';
import { canonicalArguments, squeezed } from './content';
import { callSimilarity, sealsOf } from './similarity';

export interface TripContext {
  /** Null when the reply came by one API and went back by another. */
  style: PassingBack | null;
  /** Values that count as the reply's own signatures. */
  otherSeals?: readonly string[];
}

export const tripContextOf = (previous: PreviousTurn, api: Api): TripContext => ({
  style: previous.api === api ? passingBackIn(api) : null,
  otherSeals: previous.otherSeals,
});

/** Sets each block of a reply beside the part that came back for it. Re-spelling is no mishap. */
export function traceTrips(reply: readonly Block[], sentBack: readonly Part[], context: TripContext): Trip[] {
  const blocks = reply.filter(hasSubstance);
  const partners = pairCalls(blocks, sentBack);
  const trips = blocks.map((block): Trip => {
    const part = isCall(block) ? partners.get(block) : partnerOf(block, reply, sentBack);
    if (!part) return { block, part: null, mishaps: ['dropped'] };
    const mishaps = [
      ...contentMishaps(block, part, sentBack, context),
      ...sealMishaps(block, part, reply, sentBack, context),
    ];
    return { block, part, mishaps };
  });
  markMoved(trips, sentBack, context.style?.fielded === false);
  const unclaimed = sentBack.filter((part) => hasSubstance(part) && !trips.some((trip) => trip.part === part));
  return [...trips, ...unclaimed.map((part) => ({ block: null, part, mishaps: [] }))];
}

function hasSubstance(part: Content): boolean {
  if (part.kind !== 'text' && part.kind !== 'reasoning') return true;
  return part.text.trim() !== '' || sealsOf(part).length > 0;
}

/** The surest pairs first, so that parallel calls of one tool each find their own part. */
function pairCalls(blocks: readonly Block[], sentBack: readonly Part[]): Map<Block, Part> {
  const pairs = blocks.filter(isCall).flatMap((block) =>
    sentBack.filter(isCall).map((part) => ({
      block,
      part,
      score: 2 * callSimilarity(block, part) + Number(block.name === part.name),
    })),
  );
  const partners = new Map<Block, Part>();
  const taken = new Set<Part>();
  for (const { block, part, score } of pairs.sort((a, b) => b.score - a.score)) {
    if (score === 0 || partners.has(block) || taken.has(part)) continue;
    partners.set(block, part);
    taken.add(part);
  }
  return partners;
}

function partnerOf(block: Block, reply: readonly Block[], sentBack: readonly Part[]): Part | undefined {
  const reference = sentBack.find((part) => part.kind === 'other' && block.itemId && part.itemId === block.itemId);
  if (reference) return reference;
  const kin = sentBack.filter((part) => part.kind === block.kind);
  if (block.kind !== 'text' && block.kind !== 'reasoning') {
    const type = (part: Content): string => ('type' in part ? part.type : '');
    const place = reply.filter((other) => type(other) === type(block)).indexOf(block);
    return kin.filter((part) => type(part) === type(block))[place];
  }
  const own = squeezed([block], block.kind);
  const says = (part: Part): string => (part.kind === 'text' || isReasoning(part) ? squeezed([part], part.kind) : '');
  const seals = sealsOf(block);
  const twins = reply.filter((other) => other.kind === block.kind && squeezed([other], block.kind) === own);
  return (
    kin.find((part) => sealsOf(part).some((seal) => seals.includes(seal))) ??
    (own ? kin.filter((part) => says(part) === own)[twins.indexOf(block)] : undefined) ??
    kin.find((part) => own && says(part).includes(own)) ??
    kin.find((part) => block.itemId && part.itemId === block.itemId) ??
    kin.find((part) => hasSubstance(part) && !belongsElsewhere(part, block, reply)) ??
    sentBack.find((part) => own && isReasoning(block) && quotesReasoning(part, own, reply))
  );
}

function belongsElsewhere(part: Part, block: Block, reply: readonly Block[]): boolean {
  const kind = isReasoning(part) ? 'reasoning' : 'text';
  const [text, seals] = [squeezed([part], kind), sealsOf(part)];
  return reply.some(
    (other) =>
      other !== block &&
      other.kind === part.kind &&
      ((text !== '' && squeezed([other], kind) === text) || sealsOf(other).some((seal) => seals.includes(seal))),
  );
}

/** A reply's own answer may repeat its reasoning, and that is not the client's doing. */
const quotesReasoning = (part: Part, reasoning: string, reply: readonly Block[]): boolean =>
  squeezed([part], 'text').includes(reasoning) && !squeezed(reply, 'text').includes(reasoning);

function contentMishaps(block: Block, part: Part, sentBack: readonly Part[], { style }: TripContext): Mishap[] {
  if (isCall(block) && isCall(part)) {
    return canonicalArguments(block.arguments) === canonicalArguments(part.arguments) ? [] : ['arguments-altered'];
  }
  if (part.kind === 'other' || (block.kind !== 'text' && block.kind !== 'reasoning')) return [];
  if (block.kind !== part.kind) return ['as-text'];
  const mishaps: Mishap[] = [];
  const stoodFor = isReasoning(block) && style?.ignoresText(block, part);
  if (!stoodFor && !squeezed(sentBack, block.kind).includes(squeezed([block], block.kind))) {
    mishaps.push(hasSubstance(part) ? 'edited' : 'dropped');
  }
  if (isReasoning(block) && style?.fielded) {
    const fields = sentBack.filter(isReasoning).flatMap((other) => other.sources);
    if (!block.sources.some((source) => fields.includes(source))) mishaps.push('renamed');
  }
  return mishaps;
}

function sealMishaps(
  block: Block,
  part: Part,
  reply: readonly Block[],
  sentBack: readonly Part[],
  { style, otherSeals = [] }: TripContext,
): Mishap[] {
  if (!style || part.kind === 'other') return [];
  const seals = (content: Block | Part): string[] => sealsOf(content).map(style.spellSeal);
  // Gemini signs an empty last part, which clients fold into the text. A call's signature must stay on that call.
  const returned = (isCall(block) ? [part] : sentBack).flatMap(seals);
  if (seals(block).every((seal) => returned.includes(seal))) return [];
  const given = reply.flatMap(seals);
  const foreign = seals(part).filter((seal) => !given.includes(seal));
  if (foreign.length === 0) return ['signature-lost'];
  return foreign.every((seal) => otherSeals.includes(seal)) ? [] : ['signature-changed'];
}

/** Marks each block that came back ahead of one that it followed. */
function markMoved(trips: Trip[], sentBack: readonly Part[], ordered: boolean): void {
  let furthest = -1;
  for (const { block, part, mishaps } of trips) {
    if (!block || !part || block.kind !== part.kind) continue;
    if (!isCall(block) && (!ordered || (block.kind === 'text' && block.text.trim() === ''))) continue;
    const at = sentBack.indexOf(part);
    if (at < furthest) mishaps.push('moved');
    furthest = Math.max(furthest, at);
  }
}
