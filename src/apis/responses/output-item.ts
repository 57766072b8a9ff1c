import { type Block, type Content, wordsOf } from '../../model/block';
import { asObject, type Json, type JsonObject } from '../../model/json';
import { defined, filled, text } from '../common/content';
import type { BlockList } from '../common/replies/blocks';
import { partsOf } from '../common/requests/read-prompt';
import { PART_JOINT, readItem, readMessagePart } from './items';

/** The kinds of text that an item streams. */
export type Channel = 'text' | 'refusal' | 'summary' | 'reasoning' | 'arguments';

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
  /** False while only deltas have told of it. */
  stated = false;
  private readonly slots = new Map<string, Block>();
  private readonly partsWithText = new Set<string>();
  private readonly streamed = { summary: '', reasoning: '' };

  constructor(
    private readonly blocks: BlockList,
    readonly type: string,
    readonly id: string | undefined,
    private readonly position: number | undefined,
  ) {}

  get callId(): string | undefined {
    const block = this.slots.get('item');
    return block?.kind === 'tool_call' ? block.callId : undefined;
  }

  get onlyAnnounced(): boolean {
    return !this.done && this.partsWithText.size === 0;
  }

  /** Takes the server's own statement of the item. What it leaves blank stays as the deltas made it. */
  update(item: JsonObject): void {
    this.stated = true;
    const slots = this.type === 'message' ? slotsOfMessage(item) : new Map([['item', readItem(item)]]);
    for (const [slot, content] of slots) {
      const block = this.slots.get(slot);
      if (block) this.overlay(block, content);
      else this.open(slot, content);
    }
  }

  finish(): void {
    if (this.slots.size === 0) this.blockFor('text');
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

  /** `whole` marks the closing copy of a part, which counts only when no delta brought it. */
  write(channel: Channel, part: number, words: string, whole: boolean): Block {
    const block = this.blockFor(channel);
    const key = `${channel} ${part}`;
    const first = !this.partsWithText.has(key);
    this.blocks.touch(block);
    if (!words || (whole && !first)) return block;
    this.partsWithText.add(key);
    if (block.kind === 'reasoning' && (channel === 'summary' || channel === 'reasoning')) {
      const { streamed } = this;
      const added = first && streamed[channel] ? PART_JOINT + words : words;
      const isShown = channel === 'reasoning' || !streamed.reasoning;
      if (isShown) block.text = streamed[channel];
      if (isShown) this.blocks.append(block, added);
      streamed[channel] += added;
      block.form = streamed.reasoning ? 'text' : 'summary';
    } else if (block.kind === 'tool_call' && first) {
      // Some servers open a call with `{}`, or with all its arguments, and stream them anyway.
      block.arguments = '';
      this.blocks.append(block, words);
    } else if (!whole || part > 0 || !wordsOf(block)) {
      this.blocks.append(block, words);
    }
    return block;
  }

  /** Arguments that are only announced are blank, and are not all of them. */
  spot(wire: JsonObject): void {
    const [call, text] = [this.slots.get('item'), this.slots.get('text')];
    if (text) this.blocks.spot('whole', text, wire, 'content');
    if (call?.kind !== 'tool_call') return;
    this.blocks.spot('name', call, wire, 'name');
    if (this.done || wire.arguments) this.blocks.spot('whole', call, wire, 'arguments');
  }

  cite(citation: Json): void {
    const block = this.blockFor('text');
    if (block.kind === 'text') this.blocks.cite(block, [citation]);
  }

  touch(): void {
    for (const block of this.slots.values()) this.blocks.touch(block);
  }

  private blockFor(channel: Channel): Block {
    const { type, id } = this;
    if (type !== 'message') return this.slots.get('item') ?? this.open('item', readItem(defined({ type, id })));
    const content = channel === 'refusal' ? { ...text('', channel), refusal: true } : text('', 'output_text');
    return this.slots.get(channel) ?? this.open(channel, defined({ ...content, itemId: id }));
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
