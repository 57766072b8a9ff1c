import type { JsonObject } from '../../model/json';
import { type Message, NEW, type Part, type Prompt, type ToolSpec } from '../../model/prompt';
import { defined, text } from '../common/content';
import { isResult, splitMessage } from '../common/requests/arrange';
import { effortOf } from '../common/requests/generation';
import { withAllowedTools } from '../common/requests/plain-tools';
import type { RequestWriter } from '../common/requests/request-writer';
import { joinTexts } from '../common/requests/spelling';
import { nested, writeChatGeneration } from './generation';
import { writeChatMessage } from './write-message';

/** Instructions are the first message, and each result is a message of its own. */
export function arrangeChat({ system, messages }: Prompt): Message[] {
  const instructions: Message[] = system.length > 0 ? [{ role: 'system', parts: system, path: NEW }] : [];
  return instructions.concat(messages.flatMap((message) => splitMessage(message, isResult)));
}

export function writeChatTool({ type, name, description, schema, strict }: ToolSpec, sent: JsonObject): JsonObject {
  if (type !== 'function' && type !== 'custom') return { type };
  const members = defined({ name, description, [type === 'custom' ? 'format' : 'parameters']: schema, strict });
  return sent.name && !sent[type] ? members : nested(type, members);
}

/** Every server takes a string, and not all take a list of texts. */
function withOneText(parts: Part[]): Part[] {
  const texts = parts.filter(({ kind }) => kind === 'text');
  if (texts.length < 2 || parts.some(({ kind }) => kind === 'other')) return parts;
  const joined: Part = { ...text(joinTexts(texts), 'content'), path: NEW };
  return parts.flatMap((part) => (part === texts[0] ? joined : part.kind === 'text' ? [] : part));
}

export const chatWriter: RequestWriter = {
  path: () => '/v1/chat/completions',
  historyAt: (body) => (body.prompt === undefined && body.inputText === undefined ? ['messages'] : null),
  toolsAt: (body) => [body.functions && !body.tools ? 'functions' : 'tools'],
  head: (prompt, { body }) =>
    defined({ model: prompt.model ?? undefined, stream: prompt.stream, ...writeChatGeneration(prompt, body) }),
  arrange: arrangeChat,
  message: writeChatMessage,
  tool: writeChatTool,
  has: { emptyResults: true, laterSystem: true },
  enter: ({ generation, ...prompt }) =>
    withAllowedTools({
      ...prompt,
      system: withOneText(prompt.system),
      messages: prompt.messages.map((message) => ({ ...message, parts: withOneText(message.parts) })),
      // Only OpenAI knows the cache key, and strict servers refuse it.
      generation: { ...generation, effort: effortOf(generation), cacheKey: undefined },
    }),
  finish: (body, { stream }) => (stream ? { ...body, stream_options: { include_usage: true } } : body),
};
