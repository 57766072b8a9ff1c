import type { Content } from '../../model/block';
import { asObject, isObject, type Json, type JsonObject } from '../../model/json';
import { type Message, mapParts, type Part, type Prompt, type ToolSpec } from '../../model/prompt';
import { keyOf } from '../../wire/changes';
import { parseExactly } from '../../wire/exact-integers';
import { asText, type ContentOf, defined } from '../common/content';
import { isResult, resultsInUserMessages } from '../common/requests/arrange';
import type { RequestWriter } from '../common/requests/request-writer';
import { asJsonSchema } from '../common/requests/schemas';
import { argumentsObject, mediaOf } from '../common/requests/spelling';
import { fitGeneration, isGemini3, writeGeminiGeneration } from './generation';
import { field } from './parts';
import { unwrapRequest } from './read-request';

function writeResponse({ type, text, isError, content, callId, name }: ContentOf<'tool_result'>): JsonObject {
  const own = type === 'functionResponse' ? parseExactly(text) : undefined;
  const media = content
    ?.filter(({ kind }) => kind === 'other')
    .map(writeMember)
    .filter(isObject);
  const response = isObject(own) ? own : { [isError ? 'error' : 'output']: text };
  return defined({ id: callId, name, response, parts: media?.length ? media : undefined });
}

function writeMember(part: Content): JsonObject | undefined {
  if (part.kind === 'text') return { text: part.text };
  if (part.kind === 'reasoning') return { text: part.text, thought: true };
  const { thoughtSignature, ...own } = asObject(part.wire);
  if (part.wire) return own;
  if (part.kind === 'tool_result') return { functionResponse: writeResponse(part) };
  if (part.kind === 'tool_call') {
    return { functionCall: defined({ id: part.callId, name: part.name, args: argumentsObject(part.arguments) }) };
  }
  const media = mediaOf(part);
  if (media?.data) return { inlineData: { mimeType: media.type, data: media.data } };
  return media && { fileData: { mimeType: media.type, fileUri: media.url } };
}

function writePart(part: Content): JsonObject | undefined {
  const member = writeMember(part);
  return member && defined({ ...member, thoughtSignature: part.signature });
}

function writeTool({ type, name, description, schema, schemaForm }: ToolSpec): JsonObject {
  if (type !== 'function') return {};
  return defined({ name, description, [schemaForm === 'narrow' ? 'parameters' : 'parametersJsonSchema']: schema });
}

/** A result is an object here, and its one usual member is the text that other APIs have. */
function unwrapResult(part: Part): Part {
  if (part.kind !== 'tool_result' || part.type !== 'functionResponse') return part;
  const [only, ...more] = Object.entries(asObject(parseExactly(part.text)));
  if (!only || more.length > 0 || (only[0] !== 'output' && only[0] !== 'error')) return part;
  const text = asText(only[1]);
  const content = part.content?.map((each) => (each.kind === 'text' ? { ...each, text } : each));
  return defined({ ...part, text, content, isError: only[0] === 'error' || undefined });
}

/** Addresses that only Google's servers can load. */
const GOOGLES_OWN = /^gs:|^https:\/\/(generativelanguage\.googleapis\.com|(www\.|m\.)?youtube\.com|youtu\.be)\//;

const withoutOwnFile = (part: Part): Part =>
  part.kind === 'other' && GOOGLES_OWN.test(part.media?.url ?? '') ? { ...part, media: {} } : part;

function leave(prompt: Prompt): Prompt {
  const plain = (schema: Json | undefined): Json | undefined => (isObject(schema) ? asJsonSchema(schema) : schema);
  const { output } = prompt.generation;
  return {
    ...mapParts(prompt, (part) => unwrapResult(withoutOwnFile(part))),
    tools: prompt.tools.map((tool) => ({ ...tool, schema: plain(tool.schema) })),
    generation: { ...prompt.generation, output: output && { schema: plain(output.schema) } },
  };
}

/** What Google documents for a call that no Gemini model made. */
export const STAND_IN_SIGNATURE = 'skip_thought_signature_validator';

/** Vertex refuses ids, so results go by name and in the order of their calls. */
function enter(prompt: Prompt): Prompt {
  const order = new Map<string | undefined, number>();
  const rank = (part: Part): number => (part.kind === 'tool_result' ? (order.get(part.callId) ?? 0) : 0);
  const messages = prompt.messages.map((message): Message => {
    const calls = message.parts.filter((part) => part.kind === 'tool_call');
    for (const [at, call] of calls.entries()) order.set(call.callId, at);
    const sorted = message.parts.every(isResult) ? message.parts.toSorted((a, b) => rank(a) - rank(b)) : message.parts;
    const parts = sorted.map((part) => {
      const isUnsigned = part === calls[0] && !part.signature && isGemini3(prompt.model);
      return 'callId' in part
        ? { ...part, callId: undefined, ...(isUnsigned && { signature: STAND_IN_SIGNATURE }) }
        : part;
    });
    return { ...message, parts };
  });
  const tools = prompt.tools.map(({ strict, ...tool }) => tool);
  return { ...prompt, tools, messages, generation: fitGeneration(prompt.generation, prompt.model) };
}

export const geminiWriter: RequestWriter = {
  path: ({ model, stream }) =>
    `/v1beta/models/${encodeURIComponent((model ?? '').replace(/^models\//, ''))}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
  historyAt: (body) => [...unwrapRequest(body).path, 'contents'],
  toolsAt: (body) => [...unwrapRequest(body).path, 'tools'],
  head({ model, system, generation }, source) {
    const { value: sent, path: wrapper } = unwrapRequest(source.body);
    const instruction = system.length > 0 ? { parts: source.parts(system, writePart) } : undefined;
    const request = defined({
      ...writeGeminiGeneration(generation, sent),
      [keyOf(sent, 'systemInstruction')]: instruction,
    });
    return defined({ model: field(source.body, 'model') && model, ...(wrapper.length > 0 ? { request } : request) });
  },
  arrange: resultsInUserMessages,
  message: ({ role, parts }, source) => ({
    role: role === 'assistant' ? 'model' : 'user',
    parts: source.parts(parts, writePart),
  }),
  tool: writeTool,
  listTools: (functionDeclarations) => [{ functionDeclarations }],
  has: {
    resultErrors: true,
    emptyResults: true,
    resultsInUserTurn: true,
    resultsByName: true,
    systemField: true,
    prefill: true,
    modelMedia: true,
    textInPieces: true,
  },
  leave,
  enter,
};
