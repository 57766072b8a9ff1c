import type { Content } from '../../model/block';
import { asArray, asObject, type Json, type JsonObject } from '../../model/json';
import type { Message, Part } from '../../model/prompt';
import { type ContentOf, defined } from '../common/content';
import type { Source } from '../common/requests/request-writer';
import { group, mediaOf } from '../common/requests/spelling';
import { REASONING_FIELDS, TENSORZERO_FIELDS } from './thoughts';

const REASONING_LISTS = ['reasoning_details', 'thinking_blocks', ...TENSORZERO_FIELDS];

/** An entry of a list of reasoning, in the form that its server gave it. */
function writeThought({ wire, text, signature, encrypted }: ContentOf<'reasoning'>): JsonObject {
  const entry = asObject(wire);
  const field = ['text', 'summary', 'thinking'].find((name) => typeof entry[name] === 'string');
  const seal = Array.isArray(entry.summary) || !(signature || entry.signature) ? {} : { signature };
  return defined({ ...entry, ...(field && { [field]: text }), ...seal, ...(entry.data && { data: encrypted }) });
}

function writePart(part: Content): JsonObject | undefined {
  if (part.kind === 'reasoning') return writeThought(part);
  if (part.kind === 'text')
    return part.refusal ? { type: 'refusal', refusal: part.text } : { type: 'text', text: part.text };
  if (part.kind !== 'other') return undefined;
  if (part.wire) return asObject(part.wire);
  const media = mediaOf(part);
  if (media?.isImage) return { type: 'image_url', image_url: { url: media.url } };
  if (!media?.data) return undefined;
  if (media.isDocument) {
    const filename = media.name ?? `file.${media.type.split('/')[1]}`;
    return { type: 'file', file: { filename, file_data: media.url } };
  }
  const format = /^audio\/(?:x-)?(wav|mp3)/.exec(media.type.replace('mpeg', 'mp3'))?.[1];
  return format ? { type: 'input_audio', input_audio: { data: media.data, format } } : undefined;
}

/** Gemini's thought signature goes where the client had it, or else where Google's own endpoint wants it. */
function writeSignature(signature: string | undefined, sent: JsonObject): JsonObject {
  const signed = group({ thought_signature: signature });
  if (sent.thought_signature) return { ...signed };
  if (asObject(sent.provider_specific_fields).thought_signature) return { provider_specific_fields: signed };
  return { extra_content: group({ google: signed }) };
}

function writeCall(part: Part, sent: JsonObject): JsonObject | undefined {
  if (part.kind !== 'tool_call') return writePart(part);
  const { callId: id, name, signature } = part;
  const call = { name, arguments: part.arguments };
  if (memberOf(part) === 'function_call' || (sent.name && !sent.function)) return defined({ id, ...call });
  const typed =
    part.style === 'freeform'
      ? { type: 'custom', custom: { name, input: part.arguments } }
      : { type: 'function', function: call };
  return defined({ id, ...typed, ...writeSignature(signature, sent) });
}

/** Reasoning goes back under each name that it came under. */
function writeReasoning(thoughts: ContentOf<'reasoning'>[], sent: JsonObject): JsonObject {
  const members: JsonObject = {};
  for (const thought of thoughts) {
    const { sources, text, encrypted } = thought;
    const [list, ...twins] = sources.filter((source) => REASONING_LISTS.includes(source));
    if (list) members[list] = [...asArray(members[list]), writeThought(thought)];
    for (const twin of twins) members[twin] ??= sent[twin];
    if (sources.includes('reasoning_opaque')) members.reasoning_opaque = encrypted;
    const fields = sources.filter((source) => REASONING_FIELDS.includes(source));
    for (const field of fields) members[field] = `${members[field] ?? ''}${text}`;
    if (text && !list && fields.length === 0 && !sources.includes('content')) {
      members.reasoning_content = [members.reasoning_content, text].filter(Boolean).join('\n\n');
    }
  }
  return members;
}

/** The member of a message that holds a part. Reasoning outside `content` has several. */
function memberOf(part: Part): string {
  const [source = ''] = part.sources;
  if (part.kind === 'tool_call') return part.path.at(-1) === 'function_call' ? 'function_call' : 'tool_calls';
  if (part.kind === 'reasoning') return part.sources.includes('content') ? 'content' : 'reasoning';
  if (part.kind === 'text') return part.path.at(-1) === 'refusal' ? 'refusal' : 'content';
  return ['tool_calls', 'images', 'audio', ...TENSORZERO_FIELDS].includes(source) ? source : 'content';
}

function writeResult({ callId, name, text, content, type }: ContentOf<'tool_result'>, sent: JsonObject): JsonObject {
  const parts = content?.map((part) => writePart(part) ?? null);
  const role = type === 'function' ? type : 'tool';
  return defined({ role, tool_call_id: callId, name: sent.role && name, content: parts ?? text });
}

export function writeChatMessage(message: Message, source: Source): JsonObject {
  const { role, parts } = message;
  const sent = asObject(source.sent(message));
  const [first] = parts;
  if (first?.kind === 'tool_result') return writeResult(first, sent);
  const within = (member: string): Part[] => parts.filter((part) => memberOf(part) === member);
  const listed = (list: Json[]): Json[] | undefined => (list.length > 0 ? list : undefined);
  const calls = listed(source.parts(within('tool_calls'), writeCall));
  const content = within('content');
  const reasoning = writeReasoning(
    parts.filter((part) => part.kind === 'reasoning'),
    sent,
  );
  const [refusal] = within('refusal');
  const noContent = calls ? null : '';
  return defined({
    role: role === 'tool' ? 'user' : role,
    content: content.length > 0 ? source.content(content, writePart) : noContent,
    ...reasoning,
    refusal: refusal?.kind === 'text' ? refusal.text : undefined,
    images: listed(within('images').map((image) => source.sent(image) ?? image.wire ?? null)),
    tool_calls: calls,
    function_call: source.parts(within('function_call'), writeCall)[0],
  });
}
