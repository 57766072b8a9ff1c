import type { Content, Usage } from '../../model/block';
import { type Ending, type Start, type StopReason, withWords } from '../../model/block-event';
import { isObject, type JsonObject } from '../../model/json';
import {
  inputOf,
  printReply,
  type ReplyContext,
  type ReplyForm,
  type StreamWriter,
} from '../common/replies/reply-form';
import { EVENT_STREAM, streamWriter } from '../common/replies/stream-writer';
import { writeGeminiError } from './errors';

const REASONS: Record<StopReason, string> = { stop: 'STOP', calls: 'STOP', length: 'MAX_TOKENS', filtered: 'SAFETY' };

/** Reasoning is counted apart from the candidate's tokens. */
function usageOf({ input = 0, output = 0, cacheRead, reasoning }: Usage): JsonObject {
  return {
    promptTokenCount: input,
    candidatesTokenCount: Math.max(0, output - (reasoning ?? 0)),
    totalTokenCount: input + output,
    cachedContentTokenCount: cacheRead,
    thoughtsTokenCount: reasoning,
  };
}

function partsOf(block: Content): JsonObject[] {
  const thoughtSignature = block.signature;
  if (block.kind === 'tool_call') {
    return [{ thoughtSignature, functionCall: { id: block.callId, name: block.name, args: inputOf(block) } }];
  }
  if ((block.kind !== 'text' && block.kind !== 'reasoning') || !(block.text || thoughtSignature)) return [];
  return [{ text: block.text, thought: block.kind === 'reasoning' || undefined, thoughtSignature }];
}

function responseOf(parts: JsonObject[], start: Start | undefined, context: ReplyContext, ending?: Ending): string {
  const content = { role: 'model', parts: parts.length > 0 ? parts : [{ text: '' }] };
  const response = {
    responseId: start?.id ?? context.unique,
    modelVersion: start?.model ?? context.model,
    usageMetadata: ending && usageOf(ending.usage),
    candidates: [{ index: 0, finishReason: ending && REASONS[ending.reason], content }],
  };
  // Code Assist wraps each response as it wraps the request.
  return printReply(isObject(context.body.request) ? { response } : response);
}

/** Gemini CLI reads nothing but single `data:` lines, and takes calls only whole. Without `alt=sse`, it is an array. */
function stream(context: ReplyContext): StreamWriter {
  const isArray = !/[?&](\$|%24)?alt=sse\b/i.test(context.url);
  let started: Start | undefined;
  let count = 0;

  function frame(json: string): string {
    if (!isArray) return `data: ${json}\n\n`;
    return count++ === 0 ? json : `,\n${json}`;
  }

  return streamWriter({
    contentType: isArray ? 'application/json' : EVENT_STREAM,
    start(start) {
      started = start;
      return isArray ? '[' : '';
    },
    delta(block, words) {
      if (block.kind === 'tool_call') return '';
      return responseOf(partsOf({ ...withWords(block, words), signature: undefined }), started, context);
    },
    frame,
    close(block) {
      const parts = partsOf(block.kind === 'tool_call' ? block : withWords(block, ''));
      return parts.length > 0 ? frame(responseOf(parts, started, context)) : '';
    },
    end: (ending) => frame(responseOf([], started, context, ending)) + (isArray ? ']' : ''),
    fail(failure) {
      // Newer SDKs of Google's throw on an error under `data:`. Older ones need it bare, and in a read of its own.
      const error = JSON.stringify(writeGeminiError(failure).body);
      return frame(error) + (isArray ? ']' : error);
    },
    keepAlive: () => '\n',
  });
}

export const geminiReplies: ReplyForm = {
  carrier: 'call',
  signsText: true,
  parsesArguments: () => true,
  listsBlocks: true,
  stream,
  whole: (answer, context) => responseOf(answer.blocks.flatMap(partsOf), answer, context, answer),
};
