import type { Content, Usage } from '../../model/block';
import type { Ending, Start, StopReason } from '../../model/block-event';
import { asArray, asObject, isObject, type JsonObject } from '../../model/json';
import {
  inputOf,
  printReply,
  type ReplyContext,
  type ReplyForm,
  type StreamWriter,
} from '../common/replies/reply-form';
import { streamWriter } from '../common/replies/stream-writer';
import { writeAnthropicError } from './errors';

const REASONS: Record<StopReason, string> = {
  stop: 'end_turn',
  calls: 'tool_use',
  length: 'max_tokens',
  filtered: 'refusal',
};

/** Cached tokens, read or written, are counted apart from `input_tokens`. */
function usageOf({ input, output = 0, cacheRead = 0, cacheWrite = 0, reasoning }: Usage): JsonObject {
  return {
    input_tokens: input === undefined ? undefined : Math.max(0, input - cacheRead - cacheWrite),
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cacheRead,
    output_tokens: output,
    output_tokens_details: reasoning === undefined ? undefined : { thinking_tokens: reasoning },
  };
}

/** Null for a block that is left out. */
function blockOf(block: Content): JsonObject | null {
  if (block.kind === 'text') return { type: 'text', text: block.text };
  if (block.kind === 'tool_call')
    return { type: 'tool_use', id: block.callId, name: block.name, input: inputOf(block) };
  if (block.kind !== 'reasoning') return null;
  if (block.form === 'encrypted') return { type: 'redacted_thinking', data: block.encrypted ?? '' };
  return { type: 'thinking', thinking: block.text, signature: block.signature ?? '' };
}

/** A server also stops at strings of its own, which end a turn as any other end does. */
function stopOf({ reason, stopString = '' }: Ending, { body }: ReplyContext): JsonObject {
  return reason === 'stop' && asArray(body.stop_sequences).includes(stopString)
    ? { stop_reason: 'stop_sequence', stop_sequence: stopString }
    : { stop_reason: REASONS[reason], stop_sequence: null };
}

function messageOf({ id, model, usage }: Start, context: ReplyContext): JsonObject {
  return {
    id: id ?? `msg_${context.unique}`,
    type: 'message',
    role: 'assistant',
    model: model ?? context.model,
    stop_reason: null,
    stop_sequence: null,
    usage: usageOf({ input: 0, ...usage }),
  };
}

const eventOf = (json: JsonObject): string => `event: ${json.type}\ndata: ${printReply(json)}\n\n`;

function stream(context: ReplyContext): StreamWriter {
  // Agents read a signature only from its delta. A plain chat client that asked for no thinking may not know that delta.
  const expectsSignatures = Boolean(context.body.thinking || context.body.tools);
  let openingSignature: string | undefined;
  let index = -1;
  const deltaOf = (delta: JsonObject): string => eventOf({ type: 'content_block_delta', index, delta });

  return streamWriter({
    start: (start) => eventOf({ type: 'message_start', message: { ...messageOf(start, context), content: [] } }),
    open(block) {
      openingSignature = expectsSignatures ? undefined : block.signature;
      const content_block = blockOf({ ...block, signature: openingSignature });
      return content_block ? eventOf({ type: 'content_block_start', index: ++index, content_block }) : '';
    },
    delta({ kind }, words) {
      if (kind === 'text') return deltaOf({ type: 'text_delta', text: words });
      if (kind === 'reasoning') return deltaOf({ type: 'thinking_delta', thinking: words });
      return kind === 'tool_call' ? deltaOf({ type: 'input_json_delta', partial_json: words }) : '';
    },
    close(block) {
      const { type, signature } = blockOf(block) ?? {};
      const signing =
        signature && signature !== openingSignature ? deltaOf({ type: 'signature_delta', signature }) : '';
      return type ? signing + eventOf({ type: 'content_block_stop', index }) : '';
    },
    end(ending) {
      const delta = stopOf(ending, context);
      return (
        eventOf({ type: 'message_delta', delta, usage: usageOf(ending.usage) }) + eventOf({ type: 'message_stop' })
      );
    },
    fail: (failure) => eventOf(asObject(writeAnthropicError(failure).body)),
    keepAlive: () => eventOf({ type: 'ping' }),
  });
}

export const anthropicReplies: ReplyForm = {
  carrier: 'reasoning',
  parsesArguments: (streamed) => !streamed,
  listsBlocks: true,
  stream,
  whole(answer, context) {
    const content = answer.blocks.map(blockOf).filter(isObject);
    return printReply({ ...messageOf(answer, context), ...stopOf(answer, context), content });
  },
};
