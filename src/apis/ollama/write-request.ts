import type { JsonObject } from '../../model/json';
import type { Message, Part, Prompt } from '../../model/prompt';
import { arrangeChat, writeChatTool } from '../chat/write-request';
import { defined } from '../common/content';
import { effortOf } from '../common/requests/generation';
import type { RequestWriter, Source } from '../common/requests/request-writer';
import { argumentsObject, joinTexts, mediaOf } from '../common/requests/spelling';
import { writeOllamaGeneration } from './generation';

function writeCall(part: Part): JsonObject | undefined {
  if (part.kind !== 'tool_call') return undefined;
  return defined({ id: part.callId, function: { name: part.name, arguments: argumentsObject(part.arguments) } });
}

/** Ollama takes images as bare base64, and no other file. */
function writeImages(parts: Part[], source: Source): string[] {
  return parts.flatMap((part) => {
    if (part.kind !== 'other') return [];
    const media = mediaOf(part);
    if (media?.isImage && media.data) return [media.data];
    if (source.sent(part) === undefined) source.unwritten.push(part);
    return [];
  });
}

function writeMessage({ role, parts }: Message, source: Source): JsonObject {
  const [first] = parts;
  if (first?.kind === 'tool_result') {
    const { text, content, name, callId } = first;
    const images = content?.flatMap((part) => (part.kind === 'other' && part.media?.data) || []);
    return defined({ role: 'tool', content: text, images, tool_name: name, tool_call_id: callId });
  }
  const thinking = parts.flatMap((part) => (part.kind === 'reasoning' && part.text ? [part.text] : [])).join('\n\n');
  const images = writeImages(parts, source);
  const calls = source.parts(
    parts.filter(({ kind }) => kind === 'tool_call'),
    writeCall,
  );
  return defined({
    role: role === 'tool' ? 'user' : role,
    content: joinTexts(parts),
    thinking: thinking || undefined,
    images: images.length > 0 ? images : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  });
}

/** Ollama has no tool choice, so a tool that may not be called is not declared. */
function enter({ generation, ...prompt }: Prompt): Prompt {
  const { mode, names } = generation.toolChoice ?? {};
  const allowed = prompt.tools.filter(({ name }) => mode !== 'none' && (names?.includes(name) ?? true));
  const effort = effortOf(generation);
  return {
    ...prompt,
    tools: allowed.map(({ strict, ...tool }) => tool),
    generation: {
      ...generation,
      reasons: generation.reasons ?? (effort ? true : undefined),
      // Other models refuse a level.
      effort: /gpt-oss/.test(prompt.model ?? '') ? effort : undefined,
    },
  };
}

const isGenerate = (body: JsonObject): boolean => body.prompt !== undefined;

export const ollamaWriter: RequestWriter = {
  path: () => '/api/chat',
  historyAt: (body) => (isGenerate(body) ? null : ['messages']),
  toolsAt: () => ['tools'],
  head: ({ model, stream, system, generation }, { body }) =>
    defined({
      model: model ?? undefined,
      stream,
      system: isGenerate(body) && system.length > 0 ? joinTexts(system) : undefined,
      ...writeOllamaGeneration(generation),
    }),
  arrange: arrangeChat,
  message: writeMessage,
  tool: writeChatTool,
  has: {
    emptyResults: true,
    resultsByName: true,
    objectArguments: true,
    laterSystem: true,
    prefill: true,
    modelMedia: true,
  },
  enter,
  // Or Ollama cuts a prompt that is too long, and says nothing.
  finish: (body) => ({ ...body, truncate: false, shift: false }),
};
