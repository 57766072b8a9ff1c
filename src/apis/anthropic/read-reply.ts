import { isDeepStrictEqual } from 'node:util';
import type { Block, Content } from '../../model/block';
import { asArray, asObject, asString, type Json, type JsonObject, parseJson } from '../../model/json';
import { filled, numeric } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import type { BlockList } from '../common/replies/blocks';
import type { EventReader } from '../dialect';
import { readAnthropicBlock } from './content';
import { readAnthropicUsage, updatedUsage } from './read-usage';

/** For each delta: the member that holds its text, and the block that it belongs in. */
const DELTAS = new Map<unknown, { field: string; kind: Content['kind']; type: string }>([
  ['text_delta', { field: 'text', kind: 'text', type: 'text' }],
  ['thinking_delta', { field: 'thinking', kind: 'reasoning', type: 'thinking' }],
  ['signature_delta', { field: 'signature', kind: 'reasoning', type: 'thinking' }],
  ['input_json_delta', { field: 'partial_json', kind: 'tool_call', type: 'tool_use' }],
]);

export class AnthropicReply {
  private readonly blocks: BlockList;
  private readonly byIndex = new Map<number, Block>();
  /** The `input` that a call opened with. It stands unless deltas follow. */
  private readonly openingInput = new Map<Block, string>();
  private usage: JsonObject = {};
  private readonly latest = new Map<Content['kind'], Block>();
  private lastIndex = -1;
  private messageId: Json | undefined;

  constructor(private readonly reply: Assembler) {
    this.blocks = reply.choice();
  }

  /** Gives the block that the event is about. One that only repeats another, or has no block, gives none. */
  read(event: JsonObject, name: string | null): Block | undefined {
    const type = event.type ?? name;
    const index = numeric(event.index) ?? (type === 'content_block_start' ? this.lastIndex + 1 : this.lastIndex);
    switch (type) {
      case 'message_start':
        this.readMessage(asObject(event.message));
        break;
      case 'content_block_start':
        return this.isSentAgain(asObject(event.content_block))
          ? undefined
          : this.start(index, asObject(event.content_block));
      case 'content_block_delta':
        return this.extend(index, asObject(event.delta));
      case 'content_block_stop':
        this.stop(this.byIndex.get(index));
        return this.byIndex.get(index);
      case 'message_delta':
        this.count(event.usage);
        this.finish(asObject(event.delta));
        break;
      case 'message_stop':
        this.count(event.usage);
        this.reply.terminate();
        break;
      default:
        if (event.content) this.readMessage(event);
    }
    return undefined;
  }

  private readMessage(message: JsonObject): void {
    // A gateway that retries may splice a second message in. The same id again is only a repeat.
    if (message.id !== this.messageId) {
      this.byIndex.clear();
      this.blocks.restartAt(0);
    }
    this.messageId = message.id;
    this.reply.identify(message.id, message.model);
    this.count(message.usage);
    const content = filled(message.content) ? [{ type: 'text', text: message.content }] : asArray(message.content);
    for (const [index, block] of content.entries()) {
      this.start(index, asObject(block));
      this.stop(this.byIndex.get(index));
    }
    this.finish(message);
  }

  /** Some bridges follow a streamed call with a block that has all of it once more. It must not run twice. */
  private isSentAgain({ id, name, input }: JsonObject): boolean {
    const call = this.latest.get('tool_call');
    if (call?.kind !== 'tool_call' || !id || call.callId !== id || call.name !== name) return false;
    return Object.keys(asObject(input)).length > 0 && isDeepStrictEqual(parseJson(call.arguments), input);
  }

  private start(index: number, wire: JsonObject): Block | undefined {
    const content = readAnthropicBlock(wire);
    const earlier = this.byIndex.get(index);
    if (earlier && !earlier.closed && isRepeat(earlier, content)) return undefined;
    if (earlier) this.blocks.restartAt(index);
    if (wire.type === 'fallback') this.reply.identify(undefined, asObject(wire.to).model);
    const block: Block = this.open(index, content);
    if (block.kind === 'tool_call') {
      this.openingInput.set(block, block.arguments);
      block.arguments = '';
      this.blocks.spot('id', block, wire, 'id');
      this.blocks.spotCall('whole', block, wire, 'input');
    } else if (block.kind === 'text') this.blocks.spot('whole', block, wire, 'text');
    return block;
  }

  private open(index: number, content: Content): Block {
    const block = this.blocks.open(content, index);
    this.byIndex.set(index, block);
    this.latest.set(content.kind, block);
    this.lastIndex = index;
    return block;
  }

  private extend(index: number, delta: JsonObject): Block | undefined {
    let block = this.byIndex.get(index);
    const known = DELTAS.get(delta.type);
    if (!known || block?.kind === 'other') {
      if (block) this.annotate(block, delta);
      return block;
    }
    const words = asString(delta[known.field]) ?? '';
    if (block?.kind !== known.kind) {
      // A bridge sent it to a block of another kind, or to none. The words show what was meant.
      if (!words) return undefined;
      const latest = this.latest.get(known.kind);
      if (latest?.kind === 'tool_call' && latest.closed && words === latest.arguments) return undefined;
      const goesOn = known.field === 'signature' || (known.kind === 'tool_call' && awaitsInput(latest));
      if (!latest || !goesOn) this.stop(block);
      block = latest && goesOn ? latest : this.open(index, readAnthropicBlock({ type: known.type }));
    }
    if (block.kind === 'tool_call' && words && this.openingInput.delete(block)) block.arguments = '';
    const signs = known.field === 'signature';
    if (signs && words) block.signature = words;
    this.blocks.append(block, signs ? '' : words);
    if (!signs) this.blocks.spot('delta', block, delta, known.field);
    if (block.kind === 'reasoning' && block.form === 'text') {
      block.wire = { ...asObject(block.wire), thinking: block.text, signature: block.signature ?? '' };
    }
    return block;
  }

  private annotate(block: Block, { type, ...members }: JsonObject): void {
    if (block.kind === 'text' && members.citation) this.blocks.cite(block, [members.citation]);
    if (block.kind === 'other' && type === `${block.type}_delta`) block.wire = grown(asObject(block.wire), members);
    this.blocks.touch(block);
  }

  private stop(block: Block | undefined): void {
    if (!block) return;
    if (block.kind === 'tool_call') block.arguments ||= this.openingInput.get(block) ?? '';
    this.blocks.touch(block);
    this.blocks.close(block);
  }

  private finish(holder: JsonObject): void {
    const reason = filled(holder.stop_reason);
    if (!reason) return;
    for (const call of this.openingInput.keys()) if (!call.closed) this.stop(call);
    this.openingInput.clear();
    this.blocks.finish(reason);
    this.blocks.spot('finish', undefined, holder, 'stop_reason');
  }

  private count(value: Json | undefined): void {
    this.usage = updatedUsage(this.usage, asObject(value));
    this.reply.count(readAnthropicUsage(this.usage));
  }
}

/** Whether more input may come for a call. A bridge may stop one before its input is whole. */
export const awaitsInput = (block: Block | undefined): boolean =>
  block?.kind === 'tool_call' &&
  (!block.closed || block.arguments === '{}' || parseJson(block.arguments) === undefined);

/** A block of a type that is not read here, after a delta. Its text is appended, and other members are replaced. */
function grown(wire: JsonObject, members: JsonObject): JsonObject {
  const joined = Object.entries(members).map(([key, value]) => [
    key,
    typeof value === 'string' && /text$/.test(key) ? (asString(wire[key]) ?? '') + value : value,
  ]);
  return { ...wire, ...Object.fromEntries(joined) };
}

/** Whether a start event only announces the open block a second time. */
function isRepeat(open: Block, content: Content): boolean {
  if (open.kind === 'tool_call' && content.kind === 'tool_call') return open.callId === content.callId;
  return (
    open.sources[0] === content.sources[0] &&
    'text' in content &&
    !content.text &&
    content.kind !== 'tool_result' &&
    !('encrypted' in content)
  );
}

export function readAnthropicReply(reply: Assembler): EventReader {
  const reader = new AnthropicReply(reply);
  return (event, name) => reader.read(event, name);
}
