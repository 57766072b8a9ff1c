import { type Block, type Content, wordsOf } from '../../model/block';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../model/json';
import { defined, filled, numeric } from '../common/content';
import type { BlockList, BlockOf } from '../common/replies/blocks';
import { partsOf } from '../common/requests/read-prompt';
import { type Channel, OUTPUT_TEXT, REFUSAL } from './item-stream';
import { PART_JOINT, readItem, readMessagePart } from './items';

/** One run of text that an item streams: a part of one of its lists, or a call's arguments. */
export interface Part {
  kind: Channel;
  /** Its place in the list, whatever number the server gives it. */
  index: number;
  text: string;
}

/** A message's text parts as one block, its refusals as another, and each other part as its own. */
function slotsOfMessage(item: JsonObject): Map<string, Content> {
  const slots = new Map<string, Content>();
  for (const [at, { path, ...part }] of partsOf(item.content, ['content'], readMessagePart).entries()) {
    const slot = slotOfPart(part, at);
    const earlier = slots.get(slot);
    if (earlier?.kind === 'text' && part.kind === 'text') {
      earlier.text += part.text;
      if (part.citations) earlier.citations = (earlier.citations ?? []).concat(part.citations);
    } else {
      slots.set(slot, defined({ ...part, itemId: filled(item.id) }));
    }
  }
  return slots;
}

/** One item of the output, and the blocks that it makes: one, except for a message with parts of several kinds. */
export class OutputItem {
  done = false;
  /** As `output_item.added` first gave it. Undefined while only deltas have told of it. */
  announced: JsonObject | undefined;
  /** By the server's number. */
  readonly parts = { content: new Map<number, Part>(), summary: new Map<number, Part>(), own: new Map<number, Part>() };
  private readonly slots = new Map<string, Block>();
  private readonly thought = { summary: '', content: '' };
  private hasStreamed = false;

  constructor(
    private readonly blocks: BlockList,
    readonly type: string,
    readonly id: string | undefined,
    private readonly position: number | undefined,
  ) {}

  get call(): BlockOf<'tool_call'> | undefined {
    const block = this.slots.get('item');
    return block?.kind === 'tool_call' ? block : undefined;
  }

  get onlyAnnounced(): boolean {
    return !this.done && !this.hasStreamed;
  }

  /** Takes the server's own statement of the item. What it leaves blank stays as the deltas made it. */
  update(item: JsonObject): void {
    const slots = this.type === 'message' ? slotsOfMessage(item) : new Map([['item', readItem(item)]]);
    for (const [slot, content] of slots) {
      const block = this.slots.get(slot);
      if (block) this.overlay(block, content);
      else this.open(slot, content);
    }
  }

  finish(): void {
    if (this.slots.size === 0) this.blockFor(OUTPUT_TEXT);
    this.done = true;
    for (const block of this.slots.values()) this.blocks.close(block);
  }

  withdraw(): void {
    this.done = true;
    for (const block of this.slots.values()) this.blocks.remove(block);
  }

  /** Whether the item still lacks something that the final response could supply. */
  lacks(item: JsonObject): boolean {
    const block = this.slots.values().next().value;
    const unsealed = block?.kind === 'reasoning' && !block.encrypted && Boolean(item.encrypted_content);
    return !this.done || !block || unsealed || (block.kind !== 'other' && !wordsOf(block));
  }

  /** The part that an event is about. One without a number opens the next part, or else goes on with the last. */
  partFor(kind: Channel, event: JsonObject, opens: boolean): Part {
    const { list } = kind;
    const parts = this.parts[list ?? 'own'];
    const given = list ? numeric(list === 'summary' ? event.summary_index : event.content_index) : 0;
    const number = given ?? (opens ? parts.size : Math.max(parts.size - 1, 0));
    const known = parts.get(number);
    if (known) return known;
    const announced = asObject(list && asArray(this.announced?.[list])[parts.size]);
    const part = { kind, index: parts.size, text: asString(announced[kind.field]) ?? '' };
    parts.set(number, part);
    return part;
  }

  /** `whole` marks the closing copy of a part, which counts only when no delta brought it. */
  write(kind: Channel, part: Part, words: string, whole: boolean): Block {
    const block = this.blockFor(kind);
    const first = part.text === '';
    this.blocks.touch(block);
    if (!words || (whole && !first)) return block;
    part.text += words;
    this.hasStreamed = true;
    if (block.kind === 'reasoning' && kind.list) {
      const { thought } = this;
      const added = first && thought[kind.list] ? PART_JOINT + words : words;
      if (kind.list === 'content' || !thought.content) {
        block.text = thought[kind.list];
        this.blocks.append(block, added);
      }
      thought[kind.list] += added;
      block.form = thought.content ? 'text' : 'summary';
    } else if (block.kind === 'tool_call' && first) {
      // Some servers open a call with `{}`, or with all its arguments, and stream them anyway.
      block.arguments = '';
      this.blocks.append(block, words);
    } else if (!whole || part.index > 0 || !wordsOf(block)) {
      this.blocks.append(block, words);
    }
    return block;
  }

  /** Arguments that are only announced are blank, and are not all of them. */
  spot(wire: JsonObject): void {
    const [call, text] = [this.call, this.slots.get('text')];
    if (text) this.blocks.spot('whole', text, wire, 'content');
    if (!call) return;
    this.blocks.spot('id', call, wire, 'call_id');
    this.blocks.spot('name', call, wire, 'name');
    if (this.done || wire.arguments) this.blocks.spot('whole', call, wire, 'arguments');
  }

  cite(citation: Json): void {
    const block = this.blockFor(OUTPUT_TEXT);
    if (block.kind === 'text') this.blocks.cite(block, [citation]);
  }

  touch(): void {
    for (const block of this.slots.values()) this.blocks.touch(block);
  }

  private blockFor(kind: Channel): Block {
    const { type, id } = this;
    if (type !== 'message') return this.slots.get('item') ?? this.open('item', readItem(defined({ type, id })));
    const slot = kind === REFUSAL ? 'refusal' : 'text';
    const part = { type: kind === REFUSAL ? REFUSAL.part : OUTPUT_TEXT.part };
    return this.slots.get(slot) ?? this.open(slot, defined({ ...readMessagePart(part), itemId: id }));
  }

  private open(slot: string, content: Content): Block {
    const block = this.blocks.open(content, this.position);
    this.slots.set(slot, block);
    return block;
  }

  private overlay(block: Block, content: Content): void {
    const blank = wordsOf(content) === '' && wordsOf(block) !== '';
    const members = Object.entries(content).filter(([key, value]) => value !== '' && !(blank && key === 'form'));
    Object.assign(block, Object.fromEntries(members));
    if (blank && block.kind === 'reasoning') {
      const [field, type] = block.form === 'text' ? ['content', 'reasoning_text'] : ['summary', 'summary_text'];
      block.wire = { ...asObject(block.wire), [field]: [{ type, text: block.text }] };
    }
    this.blocks.touch(block);
  }
}

function slotOfPart(part: Content, at: number): string {
  if (part.kind !== 'text') return `part ${at}`;
  return part.refusal ? 'refusal' : 'text';
}
