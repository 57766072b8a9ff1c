import type { Content, ToolCall, Usage } from '../../model/block';
import type { Ending, Start, StopReason } from '../../model/block-event';
import { asArray, asObject, type JsonObject, parseJson } from '../../model/json';
import { areWholeArguments, type ReplyContext, secondsOf } from '../common/replies/reply-form';

function callItem(call: Content & ToolCall, id: (prefix: string) => string): JsonObject {
  const { callId: call_id, name, namespace, arguments: text } = call;
  const status = call.style || areWholeArguments(text) ? 'completed' : 'incomplete';
  if (call.style === 'freeform') {
    return { id: id('ctc'), type: 'custom_tool_call', status, call_id, name, namespace, input: text };
  }
  if (call.sources[0] === 'tool_search_call') {
    const args = parseJson(text) ?? {};
    return { id: id('tsc'), type: 'tool_search_call', status, call_id, execution: 'client', arguments: args };
  }
  return { id: id('fc'), type: 'function_call', status, call_id, name, namespace, arguments: text || '{}' };
}

/** The finished item. Null for a block that is left out. */
export function itemOf(block: Content, index: number, context: ReplyContext): JsonObject | null {
  const id = (prefix: string): string => block.itemId ?? `${prefix}_${context.unique}_${index}`;
  switch (block.kind) {
    case 'text': {
      const part = block.refusal
        ? { type: 'refusal', refusal: block.text }
        : { type: 'output_text', text: block.text, annotations: [], logprobs: [] };
      return { id: id('msg'), type: 'message', status: 'completed', role: 'assistant', content: [part] };
    }
    case 'reasoning': {
      // Codex and the AI SDK show a summary, and drop raw reasoning.
      const summary = block.form === 'encrypted' ? [] : [{ type: 'summary_text', text: block.text }];
      return { id: id('rs'), type: 'reasoning', summary, encrypted_content: block.encrypted };
    }
    case 'tool_call':
      // A built-in tool's call has a form of its own.
      return block.wire && asObject(block.wire).type === block.sources[0] ? asObject(block.wire) : callItem(block, id);
    default:
      return block.kind === 'other' && block.type === 'compaction' ? asObject(block.wire) : null;
  }
}

export function usageOf({ input = 0, output = 0, cacheRead = 0, cacheWrite, reasoning = 0 }: Usage): JsonObject {
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: input + output,
  };
}

/** A response repeats the request's settings, and strict clients want each one. These stand where it gave none. */
const SETTINGS: JsonObject = {
  background: false,
  frequency_penalty: 0,
  instructions: null,
  max_output_tokens: null,
  max_tool_calls: null,
  metadata: {},
  parallel_tool_calls: true,
  presence_penalty: 0,
  previous_response_id: null,
  prompt_cache_key: null,
  safety_identifier: null,
  service_tier: 'default',
  store: true,
  temperature: 1,
  tool_choice: 'auto',
  top_logprobs: 0,
  top_p: 1,
  truncation: 'disabled',
};

function settingsOf(body: JsonObject): JsonObject {
  const tools = asArray(body.tools).map(asObject);
  const unstated = { description: null, parameters: null, strict: false };
  return {
    ...Object.fromEntries(Object.entries(SETTINGS).map(([name, usual]) => [name, body[name] ?? usual])),
    reasoning: { effort: null, summary: null, ...asObject(body.reasoning) },
    text: { format: { type: 'text' }, ...asObject(body.text) },
    tools: tools.map((tool) => (tool.type === 'function' ? { ...unstated, ...tool } : tool)),
  };
}

export function begunResponse({ id, model }: Start, context: ReplyContext): JsonObject {
  return {
    id: id ?? `resp_${context.unique}`,
    object: 'response',
    created_at: secondsOf(context),
    completed_at: null,
    status: 'in_progress',
    error: null,
    incomplete_details: null,
    model: model ?? context.model,
    output: [],
    usage: null,
    ...settingsOf(context.body),
  };
}

const INCOMPLETE: Partial<Record<StopReason, string>> = { length: 'max_output_tokens', filtered: 'content_filter' };

export function endedResponse(begun: JsonObject, output: JsonObject[], end: Ending): JsonObject {
  const reason = INCOMPLETE[end.reason];
  const state = reason
    ? { status: 'incomplete', incomplete_details: { reason } }
    : { status: 'completed', completed_at: begun.created_at };
  return { ...begun, ...state, output, usage: usageOf(end.usage) };
}
