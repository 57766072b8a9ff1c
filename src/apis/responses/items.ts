import type { Content } from '../../model/block';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../model/json';
import {
  asText,
  type ContentOf,
  defined,
  filled,
  mediaAt,
  other,
  resultParts,
  resultText,
  text,
} from '../common/content';

export const PART_JOINT = '\n\n';

/** Its output is one image, with no list around it. */
export const SCREENSHOT_RESULT = 'computer_call_output';

/** An item with no type is a message if it has a role, and a reference if it has only an id. */
export function typeOfItem({ type, role, id, content }: JsonObject): string {
  if (typeof type === 'string') return type;
  if (role) return 'message';
  return id && !content ? 'item_reference' : 'unknown';
}

/** One part of a message's content. */
export function readMessagePart(part: JsonObject): Content {
  const type = asString(part.type) ?? 'text';
  if (type === 'refusal') return { ...text(asString(part.refusal) ?? '', type), refusal: true };
  if (type.endsWith('text')) {
    const citations = asArray(part.annotations);
    return { ...text(asString(part.text) ?? '', type), ...(citations.length > 0 && { citations: [...citations] }) };
  }
  return other(type, part, mediaAt(asObject(part.image_url).url ?? part.image_url ?? part.file_data ?? part.file_url));
}

function joined(parts: Json | undefined): string {
  const texts = asArray(parts).map((part) => asString(part) ?? asString(asObject(part).text));
  return asString(parts) ?? texts.filter(Boolean).join(PART_JOINT);
}

/** The reasoning itself where the item has it, else its summary. `wire` keeps both. */
function readReasoning(item: JsonObject): ContentOf<'reasoning'> {
  const [full, summary] = [joined(item.content), joined(item.summary)];
  const encrypted = filled(item.encrypted_content);
  const withoutText = summary || !encrypted ? 'summary' : 'encrypted';
  return {
    kind: 'reasoning',
    form: full ? 'text' : withoutText,
    text: full || summary,
    encrypted,
    signature: filled(item.signature),
    sources: ['reasoning'],
    wire: item,
  };
}

/** Built-in tools that the client runs, unless they name a container. Every other `…_call` is run by the server. */
const CLIENT_CALLS = ['function_call', 'local_shell_call', 'shell_call', 'apply_patch_call', 'computer_call'];

function styleOf(type: string, item: JsonObject): ContentOf<'tool_call'>['style'] {
  // xAI reports the searches that it runs itself as freeform calls.
  if (type === 'custom_tool_call') return filled(item.call_id)?.startsWith('xs_call') ? 'server' : 'freeform';
  if (asString(asObject(item.environment).type)?.startsWith('container')) return 'server';
  return CLIENT_CALLS.includes(type) || item.execution === 'client' ? undefined : 'server';
}

function readCall(type: string, item: JsonObject): ContentOf<'tool_call'> {
  const declared = type === 'function_call' || type === 'custom_tool_call';
  const { input, code, action, actions, operation, queries } = item;
  return {
    kind: 'tool_call',
    name: filled(item.name) ?? (declared ? '' : type.slice(0, -'_call'.length)),
    arguments: asText(item.arguments ?? input ?? code ?? action ?? actions ?? operation ?? (queries && { queries })),
    callId: filled(item.call_id),
    namespace: filled(item.namespace ?? item.server_label),
    style: styleOf(type, item),
    async: item.async === true || undefined,
    sources: [type],
    wire: declared ? undefined : item,
  };
}

function readOutput(type: string, item: JsonObject): ContentOf<'tool_result'> {
  const output = type === SCREENSHOT_RESULT && isObject(item.output) ? [item.output] : item.output;
  return {
    kind: 'tool_result',
    type,
    text: resultText(output ?? item.tools ?? item.result),
    content: resultParts(output, readMessagePart),
    // A local shell's result names its call in `id`.
    callId: filled(item.call_id) ?? (type === 'local_shell_call_output' ? filled(item.id) : undefined),
    isError: item.status === 'failed' || undefined,
    sources: [type],
  };
}

function readByType(type: string, item: JsonObject): Content {
  if (type === 'reasoning') return readReasoning(item);
  if (type === 'image_generation_call') {
    const data = filled(item.result);
    return other(type, item, data ? { type: `image/${filled(item.output_format) ?? 'png'}`, data } : undefined);
  }
  if (type.endsWith('_call')) return readCall(type, item);
  return type.endsWith('_output') ? readOutput(type, item) : other(type, item);
}

/** Any item but a message. */
export function readItem(item: JsonObject): Content {
  return defined({ ...readByType(typeOfItem(item), item), itemId: filled(item.id) });
}
