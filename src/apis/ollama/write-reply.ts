import { type Content, isCall } from '../../model/block';
import { type Ending, withWords } from '../../model/block-event';
import type { JsonObject } from '../../model/json';
import {
  inputOf,
  joined,
  printReply,
  type ReplyContext,
  type ReplyForm,
  type StreamWriter,
} from '../common/replies/reply-form';
import { streamWriter } from '../common/replies/stream-writer';
import { writeOllamaError } from './errors';

const REASONS = { stop: 'stop', calls: 'stop', length: 'length', filtered: 'content_filter' };

const endOf = ({ reason, usage }: Ending): JsonObject => ({
  done: true,
  done_reason: REASONS[reason],
  prompt_eval_count: usage.input ?? 0,
  prompt_eval_cached_count: usage.cacheRead,
  eval_count: usage.output ?? 0,
});

/** One line of a stream, or a whole reply. */
function lineOf(blocks: Content[], own: JsonObject, context: ReplyContext, earlierCalls = 0): string {
  const about = { ...own, model: own.model ?? context.model, created_at: new Date(context.now).toISOString() };
  const [content, thinking] = [joined(blocks, 'text'), joined(blocks, 'reasoning') || undefined];
  if (/\/api\/generate\b/.test(context.url)) return JSON.stringify({ ...about, response: content, thinking });
  const calls = blocks.filter(isCall).map((call, at) => ({
    id: call.callId ?? '',
    function: { index: earlierCalls + at, name: call.name, arguments: inputOf(call) },
  }));
  const message = { role: 'assistant', content, thinking, tool_calls: calls.length > 0 ? calls : undefined };
  return printReply({ ...about, message });
}

function stream(context: ReplyContext): StreamWriter {
  let model: string | null = null;
  let calls = 0;
  const line = (blocks: Content[], end?: JsonObject, earlierCalls?: number): string =>
    `${lineOf(blocks, { model, done: false, ...end }, context, earlierCalls)}\n`;

  return streamWriter({
    contentType: 'application/x-ndjson',
    start(start) {
      model = start.model;
      return '';
    },
    delta: (block, words) => (isCall(block) ? '' : line([withWords(block, words)])),
    close: (block) => (isCall(block) ? line([block], {}, calls++) : ''),
    end: (ending) => line([], endOf(ending)),
    fail: (failure) => `${JSON.stringify(writeOllamaError(failure).body)}\n`,
    keepAlive: () => line([]),
  });
}

export const ollamaReplies: ReplyForm = {
  carrier: null,
  parsesArguments: () => true,
  listsBlocks: false,
  stream,
  whole: (answer, context) => lineOf(answer.blocks, { model: answer.model, ...endOf(answer) }, context),
};
