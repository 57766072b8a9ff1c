import type { Block } from '../../../model/block';
import type { Json } from '../../../model/json';
import type { Part } from '../../../model/prompt';

/** An element of a list in the history, and what it says. */
export interface Slot {
  value: Json;
  part: Part | undefined;
}

/** What stands for a block in the history, given the slot that repeats it. Undefined leaves the block out. */
export type Restorer = (block: Block, slot: Slot | undefined) => Json | undefined;

const callIdOf = (content: Block | Part): string | undefined =>
  content.kind === 'tool_call' ? content.callId : undefined;

/** Pairs each block with the slot that repeats it: by id where both have one, and otherwise in order, kind by kind. */
export function pairUp(blocks: Block[], slots: Slot[]): Map<Block, Slot> {
  const pairs = new Map<Block, Slot>();
  const free = new Set(slots);
  const tests: ((block: Block, part: Part) => boolean)[] = [
    (block, part) => !!callIdOf(block) && callIdOf(block) === callIdOf(part),
    (block, part) => !!block.itemId && block.itemId === part.itemId,
    (block, part) => block.kind === part.kind && !!block.signature && block.signature === part.signature,
    (block, part) => block.kind === part.kind,
  ];
  for (const test of tests) {
    for (const block of blocks.filter((candidate) => !pairs.has(candidate))) {
      const slot = [...free].find(({ part }) => part && test(block, part));
      if (slot && free.delete(slot)) pairs.set(block, slot);
    }
  }
  return pairs;
}

/** The list as the server wrote it, in its order. Null when it is that already. */
export function weave(blocks: Block[], slots: Slot[], restore: Restorer): Json[] | null {
  const pairs = pairUp(blocks, slots);
  const paired = new Set(pairs.values());
  // What the client added follows the element that it followed.
  const added = (from: number): Json[] => {
    const end = slots.findIndex((slot, at) => at >= from && paired.has(slot));
    return slots.slice(from, end < 0 ? undefined : end).map(({ value }) => value);
  };
  const woven = blocks.flatMap((block) => {
    const slot = pairs.get(block);
    const value = restore(block, slot);
    return [...(value === undefined ? [] : [value]), ...(slot ? added(slots.indexOf(slot) + 1) : [])];
  });
  woven.push(...added(0));
  return woven.length === slots.length && woven.every((value, at) => value === slots[at]?.value) ? null : woven;
}
