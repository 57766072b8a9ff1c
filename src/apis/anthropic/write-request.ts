import type { Content } from '../../model/block';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../model/json';
import { mapParts, type Part, type Prompt, type ToolSpec } from '../../model/prompt';
import { type ContentOf, defined, resultText, text } from '../common/content';
import { resultsInUserMessages } from '../common/requests/arrange';
import { withAllowedTools } from '../common/requests/plain-tools';
import type { RequestWriter } from '../common/requests/request-writer';
import { argumentsObject, mediaOf } from '../common/requests/spelling';
import { fitGeneration, writeAnthropicGeneration } from './generation';
import { readAnthropicTool } from './read-request';

function writeMedia(part: ContentOf<'other'>): JsonObject | undefined {
  const media = mediaOf(part);
  if (!media || !/^image\/(jpeg|png|gif|webp)$|^application\/pdf$/.test(media.type)) return undefined;
  const source = media.data
    ? { type: 'base64', media_type: media.type, data: media.data }
    : { type: 'url', url: media.url };
  return { type: media.isImage ? 'image' : 'document', source };
}

function writeBlock(part: Content): JsonObject | undefined {
  switch (part.kind) {
    case 'text':
      return defined({ type: 'text', text: part.text, citations: part.citations });
    case 'reasoning':
      if (part.encrypted && !part.text) return { type: 'redacted_thinking', data: part.encrypted };
      return { type: 'thinking', thinking: part.text, signature: part.signature ?? '' };
    case 'tool_call': {
      const type = part.style === 'server' ? part.sources[0] : 'tool_use';
      const server_name = part.style === 'server' ? part.namespace : undefined;
      return defined({ type, id: part.callId, name: part.name, server_name, input: argumentsObject(part.arguments) });
    }
    case 'tool_result': {
      if (part.wire) return { ...asObject(part.wire), tool_use_id: part.callId };
      const content = part.content?.map(writeBlock).filter(isObject) ?? part.text;
      return defined({ type: 'tool_result', tool_use_id: part.callId, content, is_error: part.isError });
    }
    case 'other':
      return part.wire ? asObject(part.wire) : writeMedia(part);
  }
}

function writeTool({ type, name, description, schema, strict }: ToolSpec): JsonObject {
  return defined({ type: type === 'function' ? undefined : type, name, description, input_schema: schema, strict });
}

/** Claude Code's line for Anthropic's billing changes with each request, and would defeat any other server's cache. */
const isBillingLine = (part: Part): boolean =>
  part.kind === 'text' && /^x-anthropic-billing-header:[^\n]*$/.test(part.text);

/** The words of a block that only wraps some: a document of text, a search result, or the summary of a compaction. */
function wordsIn({ type, source, title, context, content }: JsonObject): string | undefined {
  const inner = asObject(source);
  const said = inner.type === 'text' ? inner.data : (inner.content ?? content);
  if (!said || !['document', 'search_result', 'compaction'].includes(String(type))) return undefined;
  if (asArray(said).some((piece) => asObject(piece).type !== 'text')) return undefined;
  return [title, asString(source), context, resultText(said)].filter(Boolean).join('\n');
}

function plainBlock<Piece extends Content>(part: Piece): Piece {
  if (part.kind === 'tool_result' && part.content) return { ...part, content: part.content.map(plainBlock) };
  const words = part.kind === 'other' ? wordsIn(asObject(part.wire)) : undefined;
  return words === undefined ? part : { ...part, ...text(words, 'text') };
}

/** A system message can add a tool, which other APIs have among the request's own. */
function leave(prompt: Prompt): Prompt {
  const tools = [...prompt.tools];
  const plain = mapParts(prompt, (part) => {
    if (part.kind !== 'other' || part.type !== 'tool_addition') return plainBlock(part);
    const { definition } = asObject(asObject(part.wire).tool);
    if (isObject(definition)) tools.push(readAnthropicTool(definition, part.path));
    return [];
  });
  const system = plain.system.filter((part) => !isBillingLine(part));
  return { ...plain, tools, system, generation: generationOf(prompt) };
}

/** Claude Code searches the web by a request of its own. A model without the tool would answer as if it found nothing. */
function generationOf({ generation, tools, messages }: Prompt): Prompt['generation'] {
  const first = messages[0]?.parts.at(-1);
  const asksSearch = first?.kind === 'text' && first.text.startsWith('Perform a web search for the query');
  const isSearch = asksSearch && tools.length === 1 && tools[0]?.type.startsWith('web_search');
  return isSearch ? { ...generation, toolChoice: { mode: 'required' } } : generation;
}

function enter(prompt: Prompt): Prompt {
  const model = prompt.model ?? '';
  const fitted = mapParts(prompt, (part) => {
    if (part.kind === 'text') return /\S/.test(part.text) ? part : [];
    // Claude refuses thinking that it did not sign. Other servers of this API want theirs back.
    if (part.kind === 'reasoning') return /claude/i.test(model) && !part.signature && !part.encrypted ? [] : part;
    return 'callId' in part && part.callId ? { ...part, callId: part.callId.replace(/[^\w-]/g, '_') } : part;
  });
  const tools = prompt.tools.map(({ strict, ...tool }) => ({
    ...tool,
    schema: { type: 'object', ...asObject(tool.schema) },
  }));
  return withAllowedTools({
    ...fitted,
    tools,
    generation: fitGeneration(prompt.generation, model, prompt.messages.at(-1)?.role === 'assistant'),
  });
}

const asBlocks = (content: Json | undefined): Json[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);

const marked = (list: Json[]): Json[] =>
  list.map((each, at) => (at < list.length - 1 ? each : { ...asObject(each), cache_control: { type: 'ephemeral' } }));

/** Anthropic caches only up to a marker: after the instructions, where the last request ended, and where this one does. */
function withCacheMarkers(body: JsonObject): JsonObject {
  const messages = asArray(body.messages).map(asObject);
  const ends = messages.filter(({ role }) => role === 'user').slice(-2);
  return {
    ...body,
    ...(body.system
      ? { system: marked(asBlocks(body.system)) }
      : asObject(body.tools && { tools: marked(asArray(body.tools)) })),
    messages: messages.map((message) => {
      const blocks = asBlocks(message.content);
      return { ...message, content: ends.includes(message) ? marked(blocks) : blocks };
    }),
  };
}

export const anthropicWriter: RequestWriter = {
  path: () => '/v1/messages',
  historyAt: () => ['messages'],
  toolsAt: () => ['tools'],
  head: ({ model, stream, system, generation }, source) =>
    defined({
      model: model ?? undefined,
      stream,
      ...writeAnthropicGeneration(generation, source.body),
      system: system.length > 0 ? source.content(system, writeBlock) : undefined,
    }),
  arrange: resultsInUserMessages,
  message: ({ role, parts }, source) => ({
    role: role === 'tool' ? 'user' : role,
    content: source.content(parts, writeBlock),
  }),
  tool: writeTool,
  has: {
    resultMedia: true,
    resultErrors: true,
    emptyResults: true,
    resultsInUserTurn: true,
    systemField: true,
    boundThinking: true,
    prefill: true,
  },
  leave,
  enter,
  finish: withCacheMarkers,
};
