import { type Content, isCall, type ToolCall, type Usage } from '../../model/block';
import type { Answer, Start, StopReason } from '../../model/block-event';
import { asObject, type JsonObject } from '../../model/json';
import { joined, type ReplyContext, type ReplyForm, type StreamWriter, secondsOf } from '../common/replies/reply-form';
import { streamWriter } from '../common/replies/stream-writer';
import { openAiError } from './errors';

const REASONS: Record<StopReason, string> = {
  stop: 'stop',
  calls: 'tool_calls',
  length: 'length',
  filtered: 'content_filter',
};

/** The older forms of the API: a bare prompt, and `functions` in the place of tools. */
const wantsText = ({ body }: ReplyContext): boolean => body.prompt !== undefined && body.messages === undefined;
const wantsFunction = ({ body }: ReplyContext): boolean => Boolean(body.functions) && !body.tools;

const reasonOf = (reason: StopReason, context: ReplyContext): string =>
  reason === 'calls' && wantsFunction(context) ? 'function_call' : REASONS[reason];

function usageOf({ input = 0, output = 0, cacheRead, cacheWrite, reasoning }: Usage): JsonObject {
  const cached = (cacheRead ?? cacheWrite) !== undefined;
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: cached ? { cached_tokens: cacheRead ?? 0, cache_write_tokens: cacheWrite } : undefined,
    completion_tokens_details: reasoning === undefined ? undefined : { reasoning_tokens: reasoning },
  };
}

function callOf(call: Content & ToolCall): JsonObject {
  const { callId: id, name, arguments: text, signature } = call;
  const extra_content = signature ? { google: { thought_signature: signature } } : undefined;
  if (call.style === 'freeform') return { id, type: 'custom', custom: { name, input: text }, extra_content };
  return { id, type: 'function', function: { name, arguments: text }, extra_content };
}

function headOf({ id, model }: Start, object: string, context: ReplyContext): JsonObject {
  return {
    id: id ?? `chatcmpl-${context.unique}`,
    object: wantsText(context) ? 'text_completion' : object,
    created: secondsOf(context),
    model: model ?? context.model,
  };
}

function fieldOf(block: Content): string | undefined {
  if (block.kind === 'reasoning') return 'reasoning_content';
  if (block.kind === 'text') return block.refusal ? 'refusal' : 'content';
  return undefined;
}

const eventOf = (json: JsonObject): string => `data: ${JSON.stringify(json)}\n\n`;

function stream(context: ReplyContext): StreamWriter {
  let head: JsonObject = {};
  let calls = 0;

  function chunk(delta: JsonObject, finish_reason: string | null = null, usage?: JsonObject): string {
    const said = wantsText(context) ? { text: delta.content ?? '' } : { delta };
    return eventOf({ ...head, choices: [{ index: 0, ...said, finish_reason }], usage });
  }

  function callChunk(entry: JsonObject): string {
    if (wantsFunction(context)) return calls === 1 ? chunk({ function_call: entry.function }) : '';
    return chunk({ tool_calls: [{ index: calls - 1, ...entry }] });
  }

  function delta(block: Content, words: string): string {
    const field = fieldOf(block);
    if (!isCall(block)) return field ? chunk({ [field]: words }) : '';
    return callChunk(block.style === 'freeform' ? { custom: { input: words } } : { function: { arguments: words } });
  }

  return streamWriter({
    start(start) {
      head = headOf(start, 'chat.completion.chunk', context);
      return chunk({ role: 'assistant', content: '' });
    },
    open(block) {
      if (!isCall(block)) return '';
      calls++;
      return callChunk(callOf(block));
    },
    delta,
    close: (block) => (isCall(block) && !block.arguments && !block.style ? delta(block, '{}') : ''),
    end(ending) {
      const [reason, usage] = [reasonOf(ending.reason, context), usageOf(ending.usage)];
      const isApart = asObject(context.body.stream_options).include_usage === true;
      const last = isApart ? chunk({}, reason) + eventOf({ ...head, choices: [], usage }) : chunk({}, reason, usage);
      return `${last}data: [DONE]\n\n`;
    },
    fail: (failure) => eventOf({ error: openAiError(failure) }),
    keepAlive: () => chunk({}),
  });
}

function messageOf(blocks: Content[], context: ReplyContext): JsonObject {
  const inField = (field: string): Content[] => blocks.filter((block) => fieldOf(block) === field);
  const calls = blocks.filter(isCall).map((call) => callOf({ ...call, arguments: call.arguments || '{}' }));
  const called = wantsFunction(context) ? { function_call: calls[0]?.function } : { tool_calls: calls };
  return {
    role: 'assistant',
    content: joined(inField('content'), 'text') || (calls.length ? null : ''),
    refusal: joined(inField('refusal'), 'text') || null,
    reasoning_content: joined(blocks, 'reasoning') || undefined,
    ...(calls.length > 0 && called),
  };
}

function whole(answer: Answer, context: ReplyContext): string {
  const said = wantsText(context)
    ? { text: joined(answer.blocks, 'text') }
    : { message: messageOf(answer.blocks, context) };
  return JSON.stringify({
    ...headOf(answer, 'chat.completion', context),
    choices: [{ index: 0, ...said, logprobs: null, finish_reason: reasonOf(answer.reason, context) }],
    usage: usageOf(answer.usage),
  });
}

export const chatReplies: ReplyForm = {
  carrier: 'call',
  parsesArguments: () => false,
  listsBlocks: false,
  takesOneCall: (context) => wantsFunction(context) || undefined,
  stream,
  whole,
};
