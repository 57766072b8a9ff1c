import type { Content } from '../../model/block';
import { asObject, type JsonObject } from '../../model/json';
import type { Message, Part } from '../../model/prompt';
import { type ContentOf, defined } from '../common/content';
import type { Source } from '../common/requests/request-writer';
import { mediaOf } from '../common/requests/spelling';
import { readItem, SCREENSHOT_RESULT } from './items';

function writePart(part: Content, fromModel: boolean): JsonObject | undefined {
  if (part.kind === 'text') {
    if (!fromModel) return { type: 'input_text', text: part.text };
    if (part.refusal) return { type: 'refusal', refusal: part.text };
    return { type: 'output_text', text: part.text, annotations: part.citations ?? [] };
  }
  if (part.kind !== 'other') return undefined;
  if (part.wire) return asObject(part.wire);
  const media = fromModel ? undefined : mediaOf(part);
  if (!media) return undefined;
  if (media.isImage) return { type: 'input_image', image_url: media.url, detail: 'auto' };
  if (!media.isDocument) return undefined;
  if (!media.data) return { type: 'input_file', file_url: media.url };
  return { type: 'input_file', filename: media.name ?? `file.${media.type.split('/')[1]}`, file_data: media.url };
}

function writeReasoning({ form, text, encrypted, signature, itemId, wire }: ContentOf<'reasoning'>): JsonObject {
  // OpenAI sends a status, and refuses to be sent one.
  const { status, ...item } = asObject(wire);
  const recorded = item.type === 'reasoning' ? readItem(item) : undefined;
  const isAsRecorded = recorded?.kind === 'reasoning' && recorded.text === text && recorded.form === form;
  const said = text && [{ type: form === 'text' ? 'reasoning_text' : 'summary_text', text }];
  const words = form === 'text' ? { content: said || undefined } : { summary: said || [], content: undefined };
  return defined({
    type: 'reasoning',
    summary: [],
    ...(recorded && item),
    ...(!isAsRecorded && words),
    id: itemId,
    encrypted_content: encrypted,
    signature,
  });
}

function writeCall(call: ContentOf<'tool_call'>): JsonObject {
  const { itemId: id, callId, name, namespace, wire } = call;
  if (asObject(wire).type) return defined({ ...asObject(wire), id, call_id: callId });
  const typed =
    call.style === 'freeform'
      ? { type: 'custom_tool_call', input: call.arguments }
      : { type: 'function_call', arguments: call.arguments };
  return defined({ ...typed, id, call_id: callId, name, namespace });
}

function writeResult({ type, itemId, callId, text, content }: ContentOf<'tool_result'>): JsonObject {
  const parts = content?.map((part) => writePart(part, false) ?? null);
  return defined({
    type: type.endsWith('_output') ? type : 'function_call_output',
    id: itemId,
    call_id: callId,
    output: (type === SCREENSHOT_RESULT ? parts?.[0] : parts) ?? text,
  });
}

/** Whether a part is an item of the input, and not a part of a message's content. */
export function isItem(part: Part): boolean {
  if (part.kind !== 'other') return part.kind !== 'text';
  if (part.path[0] === 'input' && part.wire) return part.path.length === 2;
  return part.wire !== undefined && !part.type.startsWith('input_');
}

export function writeItem(message: Message, source: Source): JsonObject {
  const { role, parts } = message;
  const [first] = parts;
  if (first?.kind === 'reasoning') return writeReasoning(first);
  if (first?.kind === 'tool_call') return writeCall(first);
  if (first?.kind === 'tool_result') return writeResult(first);
  if (first && isItem(first)) return defined({ ...asObject(first.wire), id: first.itemId });
  const fromModel = role === 'assistant';
  const write = (part: Part): JsonObject | undefined => writePart(part, fromModel);
  const wasString = typeof asObject(source.sent(message)).content === 'string';
  return defined({
    type: 'message',
    id: first?.itemId,
    role: role === 'tool' ? 'user' : role,
    status: fromModel ? 'completed' : undefined,
    content: wasString ? source.content(parts, write) : source.parts(parts, write),
  });
}
