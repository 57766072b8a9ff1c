import { type Block, type Choice, type Content, isCall } from '../../../model/block';
import type { Json, JsonObject } from '../../../model/json';
import { extended } from '../content';
import { ExactIntegers } from './rounded-integers';

/** A member of an event, and what the reader took it for. Repairs of a reply work on these, whatever the API. */
export interface Spot {
  /** A `delta` adds to the block's words, and `whole` gives all of them, perhaps not for the first time. */
  role: 'delta' | 'whole' | 'name' | 'id' | 'finish';
  choice: BlockList;
  /** A finish reason has none, and nor has a copy of all of a choice's text. */
  block: Block | undefined;
  /** An object inside the event. It may lack the member. */
  holder: JsonObject;
  member: string;
  value: Json | undefined;
  /** Set by a repair: what the member should have been. */
  becomes?: Json;
}

/** The frame being read, and when it arrived. */
export interface Cursor {
  frame: number;
  at: number;
  /** The text of its payload. */
  data?: string;
  integers?: ExactIntegers;
  /** Set while a reply is repaired, to gather the frame's spots. */
  spots?: Spot[];
}

export type Opened<C extends Content> = C & Omit<Block, keyof Content>;
export type BlockOf<Kind extends Block['kind']> = Extract<Block, { kind: Kind }>;

/** Each block that comes out of order costs a sort of all, so past this many they stand in order of appearance. */
const MOST_SORTED = 1000;

/** The blocks of one choice. Dialects open, extend and close them; the numbering is done here alone. */
export class BlockList {
  finishReason: string | null = null;
  /** The block opened last. */
  latest: Block | undefined;
  /** Told of text as it is added to a block. */
  onAppend: ((block: Block, text: string) => void) | undefined;
  private readonly placed: { block: Block; position: number }[] = [];
  private readonly unplaced: Block[] = [];
  private readonly unsorted: Block[] = [];
  private readonly unclosed = new Set<Block>();
  private readonly deferred = new Map<Block, () => void>();
  private previous: Block | undefined;
  private floating: Block | undefined;
  private ordered: Block[] | null = [];
  private base = 0;
  private highest = -1;

  constructor(private readonly cursor: Cursor) {}

  /** `position` is the server's number for the block. Without one, blocks stand in order of appearance. */
  open<C extends Content>(content: C, position?: number): Opened<C> {
    const { frame, at } = this.cursor;
    const frames: Block['frames'] = [[frame, frame]];
    const block = extended(content, { index: 0, frames, firstAt: at, lastAt: at, closed: false });
    const opened: Block = block;
    if (opened.kind === 'tool_call') opened.arguments = this.exact(opened.arguments);
    const goesLast =
      position === undefined ? this.placed.length === 0 : !this.unplaced.length && this.base + position >= this.highest;
    const isUnsorted = this.size >= MOST_SORTED;
    if (isUnsorted) {
      this.unsorted.push(block);
    } else if (position === undefined) {
      this.unplaced.push(block);
    } else {
      this.placed.push({ block, position: this.base + position });
      this.highest = Math.max(this.highest, this.base + position);
    }
    if (this.ordered && (isUnsorted || (goesLast && !this.floating))) block.index = this.ordered.push(block) - 1;
    else this.ordered = null;
    this.unclosed.add(block);
    this.previous = this.latest;
    this.latest = block;
    return block;
  }

  /** A block that arrives in one piece. */
  add<C extends Content>(content: C, position?: number): Opened<C> {
    const block = this.open(content, position);
    this.close(block);
    return block;
  }

  /** Withdraws a numbered block that the server has since restated as something else. */
  remove(block: Block): void {
    const at = this.placed.findLastIndex((entry) => entry.block === block);
    if (at >= 0) this.placed.splice(at, 1);
    else if (this.unsorted.includes(block)) this.unsorted.splice(this.unsorted.indexOf(block), 1);
    this.unclosed.delete(block);
    this.ordered = null;
  }

  /** Takes the place from the block opened last. Until it settles, it stands before the first call, or else last. */
  float(): void {
    if (this.unsorted.length > 0) return;
    this.floating = this.unplaced.pop();
    this.latest = this.previous;
    this.ordered = null;
  }

  /** The floating block takes its place as if it opened now, unless a call has overtaken it. */
  settle(): void {
    if (!this.floating || this.unplaced.some(isCall)) return;
    this.close(this.latest);
    this.unplaced.push(this.floating);
    this.latest = this.floating;
    this.floating = undefined;
    this.ordered = null;
  }

  /** The server is using `position` again: from here on, its numbers follow all earlier blocks. */
  restartAt(position: number): void {
    this.base = this.highest + 1 - position;
  }

  /** JSON that was printed from the current event, with its long integers as they were sent. */
  exact(printed: string): string {
    const { cursor } = this;
    cursor.integers ??= new ExactIntegers(cursor.data ?? '');
    return cursor.integers.restore(printed);
  }

  append(block: Block, text: string): void {
    if (block.kind === 'tool_call') block.arguments += text;
    else if (block.kind !== 'other') block.text += text;
    this.onAppend?.(block, text);
    this.touch(block);
  }

  /** Records that the current frame belongs to the block, and the field that carried it. */
  touch(block: Block, source?: string): void {
    const { frame, at } = this.cursor;
    const run = block.frames[block.frames.length - 1];
    if (run && frame - run[1] <= 1) run[1] = frame;
    else block.frames.push([frame, frame]);
    block.lastAt = at;
    if (source && !block.sources.includes(source)) block.sources.push(source);
  }

  spot(role: Spot['role'], block: Block | undefined, holder: JsonObject, member: string): void {
    this.cursor.spots?.push({ role, choice: this, block, holder, member, value: holder[member] });
  }

  /** Every API has a call's name beside its arguments. */
  spotCall(role: 'delta' | 'whole', call: Block, holder: JsonObject, member: string): void {
    this.spot('name', call, holder, 'name');
    this.spot(role, call, holder, member);
  }

  cite(block: BlockOf<'text'>, citations: readonly Json[]): void {
    if (citations.length === 0) return;
    block.citations ??= [];
    for (const citation of citations) block.citations.push(citation);
    this.touch(block);
  }

  /** Runs `refresh` before the blocks are next read, for a value too costly to rebuild at every event. */
  defer(block: Block, refresh: () => void): void {
    this.deferred.set(block, refresh);
    this.touch(block);
  }

  close(block: Block | undefined): void {
    if (block && this.unclosed.delete(block)) block.closed = true;
  }

  /** Closes every open block. Some servers put a plain `stop` before or after the real reason, so any other outranks it. */
  finish(reason?: string): void {
    if (reason && (!this.finishReason || reason.toLowerCase() !== 'stop')) this.finishReason = reason;
    for (const block of this.unclosed) this.close(block);
  }

  get size(): number {
    return this.placed.length + this.unplaced.length + this.unsorted.length + (this.floating ? 1 : 0);
  }

  get choice(): Choice {
    this.refresh();
    return { blocks: this.inOrder, finishReason: this.finishReason };
  }

  /** Deferred values may be stale. It stays the same array for as long as blocks only join its end. */
  get inOrder(): Block[] {
    this.ordered ??= this.sorted();
    return this.ordered;
  }

  refresh(): void {
    for (const refresh of this.deferred.values()) refresh();
    this.deferred.clear();
  }

  /** Numbered blocks take their places, and the others fill the places between. */
  private sorted(): Block[] {
    const blocks: Block[] = [];
    const unplaced = [...this.unplaced];
    const firstCall = unplaced.findIndex(isCall);
    if (this.floating) unplaced.splice(firstCall < 0 ? unplaced.length : firstCall, 0, this.floating);
    let next = 0;
    const fillTo = (length: number): void => {
      for (; blocks.length < length && next < unplaced.length; next++) blocks.push(unplaced[next] as Block);
    };
    for (const { block, position } of this.placed.sort((a, b) => a.position - b.position)) {
      fillTo(position);
      blocks.push(block);
    }
    fillTo(Infinity);
    for (const block of this.unsorted) blocks.push(block);
    for (const [index, block] of blocks.entries()) block.index = index;
    return blocks;
  }
}
