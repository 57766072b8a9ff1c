import { type Block, wordsOf } from '../../../model/block';
import { type BlockEvent, withWords } from '../../../model/block-event';
import { Nesting } from '../../../wire/json-scanner';
import type { BlockList } from './blocks';

/** How much of one block has gone out. */
class Progress {
  /** What was appended since. Cutting that from the block's text would copy all of the text at every event. */
  pending = '';
  said = '';
  hasWords = false;
  /** It has been closed at least once. */
  done = false;
  readonly nesting = new Nesting();
}

/**
 * Turns a reader's blocks, which may interleave, into events of one block at a time. The first unfinished block streams,
 * and the others wait. Text that goes on after its block has closed becomes another block.
 */
export class BlockQueue {
  private readonly progress = new Map<Block, Progress>();
  private readonly resumed = new Set<Block>();
  private order: readonly Block[] = [];
  /** No block of `order` before this one is still to come. */
  private next = 0;
  private current: Block | undefined;
  /** How much of the current block's text went out before it resumed. */
  private earlier = 0;
  /** A text that gained white space after it had closed. That goes before the next text, as its `lead`. */
  private spaced: Progress | undefined;
  private lead = '';

  constructor(
    private readonly blocks: BlockList,
    private readonly emit: (event: BlockEvent) => void,
  ) {
    blocks.onAppend = (block, text) => {
      const progress = this.progressOf(block);
      progress.pending += text;
      if (block.kind === 'tool_call') progress.nesting.read(text);
      else progress.hasWords ||= text.trim() !== '';
      if (progress.done && text.trim()) this.resumed.add(block);
      else if (progress.done && block.kind === 'text') this.spaced = progress;
    };
  }

  /** Emits all that the events read so far allow. With `last`, that is everything. */
  advance(last: boolean): void {
    // As a rule, an event only adds to the open block, and no other is waiting.
    const { current, order } = this;
    const isAlone = order === this.blocks.inOrder && this.next === order.length && this.resumed.size === 0;
    if (current && isAlone && !last && !current.closed) {
      this.say(current, false);
      return;
    }
    for (let block = current ?? this.upcoming(); block; block = this.upcoming()) {
      const finished = last || this.isFinished(block);
      if (finished) this.blocks.refresh();
      if (block !== this.current) {
        if (!finished && !this.canOpen(block)) return;
        this.open(block);
      }
      this.say(block, finished);
      if (!finished) return;
      this.close(block);
    }
  }

  private progressOf(block: Block): Progress {
    const known = this.progress.get(block);
    if (known) return known;
    const progress = new Progress();
    this.progress.set(block, progress);
    return progress;
  }

  private upcoming(): Block | undefined {
    const [resumed] = this.resumed;
    return resumed ?? this.waiting()[this.next];
  }

  /** The blocks in order, with `next` moved to the first that has not opened. */
  private waiting(): readonly Block[] {
    const order = this.blocks.inOrder;
    if (order !== this.order) this.next = 0;
    this.order = order;
    for (let block = order[this.next]; block; block = order[++this.next]) {
      if (block !== this.current && !this.progress.get(block)?.done) break;
    }
    return order;
  }

  /** White space alone does not begin a block. */
  private hasBegun(block: Block): boolean {
    if (block.kind !== 'text' && block.kind !== 'reasoning') return true;
    const progress = this.progressOf(block);
    const isRestated = progress.said.length + progress.pending.length !== block.text.length;
    progress.hasWords ||= isRestated && block.text.trim() !== '';
    return progress.hasWords;
  }

  private isOvertaken(block: Block): boolean {
    const order = this.waiting();
    for (let at = this.next; at < order.length; at++) {
      const other = order[at] as Block;
      if (other !== block && !this.progress.get(other)?.done && this.hasBegun(other)) return true;
    }
    return !this.resumed.has(block) && this.resumed.size > 0;
  }

  private isFinished(block: Block): boolean {
    const { nesting, done } = this.progressOf(block);
    if (block.kind === 'tool_call') {
      // A server may close a call and then send its arguments, so one without any waits for what follows.
      const isEmpty = !nesting.closed && block.arguments.length <= '{}'.length;
      if (block.closed) return !isEmpty || this.isOvertaken(block);
      return nesting.closed && this.isOvertaken(block);
    }
    if (block.kind !== 'text' && block.kind !== 'reasoning') return block.closed || this.isOvertaken(block);
    // Some servers close all their blocks at the very end.
    return (block.closed && !done && this.hasBegun(block)) || this.isOvertaken(block);
  }

  /** A call's name may grow until its arguments begin, and arguments that were not appended may be restated. */
  private canOpen(block: Block): boolean {
    if (block.kind === 'text' || block.kind === 'reasoning') return this.hasBegun(block);
    if (block.kind !== 'tool_call') return false;
    const { pending } = this.progressOf(block);
    return block.name !== '' && pending !== '' && pending.length === block.arguments.length;
  }

  private open(block: Block): void {
    this.current = block;
    this.resumed.delete(block);
    this.earlier = this.progressOf(block).said.length;
    this.emit({ type: 'open', block: withWords({ ...block }, '') });
    this.lead = block.kind === 'text' ? this.takeSpace(block) : '';
    if (this.lead) this.emit({ type: 'delta', text: this.lead });
  }

  private takeSpace(next: Block): string {
    const { spaced } = this;
    this.spaced = undefined;
    if (!spaced || spaced === this.progressOf(next) || spaced.pending.trim()) return '';
    const space = spaced.pending;
    spaced.said += space;
    spaced.pending = '';
    return space;
  }

  private say(block: Block, finished: boolean): void {
    const progress = this.progressOf(block);
    const words = wordsOf(block);
    let text = progress.pending;
    const isRestated = progress.said.length + text.length !== words.length;
    if (isRestated || (finished && text))
      text = words.startsWith(progress.said) ? words.slice(progress.said.length) : '';
    progress.pending = '';
    progress.said = isRestated ? words : progress.said + text;
    if (text) this.emit({ type: 'delta', text });
  }

  private close(block: Block): void {
    this.current = undefined;
    this.resumed.delete(block);
    this.progressOf(block).done = true;
    this.emit({ type: 'close', block: withWords({ ...block }, this.lead + wordsOf(block).slice(this.earlier)) });
  }
}
