import type { Block } from '../../src/model/block';
import type { BlockPatch } from '../../src/service/live';

function textOf(block: Block | undefined): string {
  if (!block || block.kind === 'other') return '';
  return block.kind === 'tool_call' ? block.arguments : block.text;
}

/** Blocks that no patch touches keep their identity, so their cards are not drawn again. */
export function applyBlockPatches(blocks: Block[], patches: BlockPatch[], count: number): Block[] {
  const next = blocks.slice(0, count);
  for (const { offset, block } of patches) {
    const text = textOf(next[block.index]).slice(0, offset) + textOf(block);
    if (block.kind === 'other') next[block.index] = block;
    else next[block.index] = block.kind === 'tool_call' ? { ...block, arguments: text } : { ...block, text };
  }
  return next;
}
