import { asObject, isObject, type JsonObject, type JsonPath } from '../../model/json';
import { type ContentOf, filled } from '../common/content';
import type { BlockOf } from '../common/replies/blocks';
import { CallSorter, readCallDelta, type StreamedCall } from './call-sorter';
import type { Sink } from './sink';

/** Gemini's thought signature, where Google's own endpoint and LiteLLM put it. */
export function thoughtSignatureIn(holder: JsonObject): string | undefined {
  const { extra_content, provider_specific_fields, thought_signature } = holder;
  if (!extra_content && !provider_specific_fields && !thought_signature) return undefined;
  const places = [asObject(extra_content).google, provider_specific_fields, holder];
  return places.map((place) => filled(asObject(place).thought_signature)).find(Boolean);
}

/** Hugging Face's TGI has sent a lone call without its list. Any other message comes back as it is. */
export function withListedCalls(message: JsonObject): JsonObject {
  const { tool_calls: calls } = message;
  return isObject(calls) && Object.keys(calls).length > 0 ? { ...message, tool_calls: [calls] } : message;
}

/** Reads the calls of one message into blocks. */
export class ChatCalls {
  private readonly sorter = new CallSorter();
  private readonly blocks = new Map<StreamedCall, BlockOf<'tool_call'>>();

  constructor(private readonly sink: Sink) {}

  /** In a `whole` message every entry is a call of its own. */
  read(entry: JsonObject, path: JsonPath, whole: boolean): void {
    const placed = whole ? undefined : this.sorter.place(entry);
    if (placed === null) return;
    const delta = placed ?? readCallDelta(entry);
    const block = (placed && this.blocks.get(placed.call)) ?? this.open(path);
    if (placed) this.blocks.set(placed.call, block);
    const { id, name, isFreeform } = placed?.call ?? delta;
    block.name = name;
    if (id) block.callId = id;
    if (isFreeform) block.style = 'freeform';
    const text = placed?.role === 'echo' ? '' : delta.text;
    const { blocks } = this.sink;
    const body = asObject(isFreeform ? entry.custom : (entry.function ?? entry));
    blocks.append(block, isObject(body.arguments) ? blocks.exact(text) : text);
    blocks.spot('id', block, entry, 'id');
    blocks.spotCall(
      whole || placed?.role === 'echo' ? 'whole' : 'delta',
      block,
      body,
      isFreeform ? 'input' : 'arguments',
    );
    const signature = thoughtSignatureIn(entry);
    if (signature) block.signature = signature;
    if (isObject(entry.extra_content)) block.wire = { extra_content: entry.extra_content };
  }

  private open(path: JsonPath): BlockOf<'tool_call'> {
    const content: ContentOf<'tool_call'> = { kind: 'tool_call', name: '', arguments: '', sources: [String(path[0])] };
    return this.sink.open(content, path);
  }
}
