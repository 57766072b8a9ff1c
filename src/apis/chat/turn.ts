import { asArray, asObject, isObject, type Json, type JsonObject } from '../../model/json';
import { filled, numeric, resultText } from '../common/content';
import type { BlockList, BlockOf } from '../common/replies/blocks';
import { executedToolsInto } from './executed-tools';
import { ChatMessage } from './message';
import { type Sink, sinkInto } from './sink';

/**
 * The messages of one choice. There is one as a rule, but a server that runs tools itself, as Mistral does, gives the
 * whole loop: in `messages`, or in deltas that carry their message's index.
 */
export class ChatTurn {
  private readonly sink: Sink;
  private readonly calls: BlockOf<'tool_call'>[] = [];
  private message: ChatMessage;
  private result: BlockOf<'tool_result'> | undefined;
  private messageIndex = 0;
  private hasDeltas = false;

  constructor(readonly blocks: BlockList) {
    this.sink = sinkInto(blocks, (block) => block.kind === 'tool_call' && this.calls.push(block));
    this.message = new ChatMessage(this.sink, executedToolsInto(this.sink));
  }

  read(choice: JsonObject): void {
    const { delta, message, messages } = choice;
    if (isObject(delta)) this.readDelta(delta);
    if (isObject(message) && this.hasDeltas && this.blocks.size) this.spotRepeat(message);
    else if (isObject(message)) this.message.read(message, true);
    if (delta || message) return;
    this.message.readText(choice, 'text');
    for (const entry of asArray(messages)) {
      this.beginMessage();
      this.readMessage(asObject(entry), true);
    }
  }

  cite(citations: Json[]): void {
    this.message.cite(citations);
  }

  /** After deltas, `message` only repeats them. It adds nothing, but a repair must reach it too. */
  private spotRepeat(message: JsonObject): void {
    const { blocks, calls } = this;
    if (filled(message.content)) blocks.spot('whole', undefined, message, 'content');
    for (const [at, entry] of asArray(message.tool_calls).map(asObject).entries()) {
      const call = calls[at];
      if (!call) return;
      blocks.spot('id', call, entry, 'id');
      blocks.spotCall('whole', call, asObject(entry.function), 'arguments');
    }
  }

  private readDelta(delta: JsonObject): void {
    this.hasDeltas = true;
    const index = numeric(delta.index) ?? this.messageIndex;
    // An index alone proves no new message, so the loop is followed from one tool result to the next.
    if (index !== this.messageIndex && (this.result || delta.role === 'tool')) this.beginMessage();
    this.messageIndex = index;
    this.readMessage(delta, false);
  }

  private beginMessage(): void {
    this.message = new ChatMessage(this.sink, executedToolsInto(this.sink));
    this.result = undefined;
  }

  private readMessage(message: JsonObject, whole: boolean): void {
    if (message.role === 'assistant' && this.result) this.beginMessage();
    if (message.role === 'tool') this.result ??= this.openResult(filled(message.tool_call_id));
    if (this.result) this.blocks.append(this.result, resultText(message.content));
    else this.message.read(message, whole);
  }

  /** A call that is answered within the reply was the server's to run. */
  private openResult(callId: string | undefined): BlockOf<'tool_result'> {
    const call = this.calls.findLast((block) => block.callId === callId);
    if (call) call.style = 'server';
    return this.sink.open({ kind: 'tool_result', type: 'tool', text: '', callId, sources: ['content'] }, ['content']);
  }
}
