import { asArray, asObject, asString, type JsonObject } from '../../model/json';

// The events in which each kind of item is streamed.

/** One kind of text that an item streams. */
export interface Channel {
  /** The `type` of the item. */
  item: string;
  /** The member of its closing event, and of the part or the call, that holds the text. */
  field: string;
  /** Event types are given without their `.added`, `.delta` or `.done`. */
  textEvent: string;
  list?: 'content' | 'summary';
}

/** A kind that comes in a list of parts. */
export interface PartKind extends Channel {
  list: 'content' | 'summary';
  /** The `type` of the part. */
  part: string;
  partEvent: string;
}

const content = (item: string, part: string, field: string): PartKind => ({
  part,
  item,
  field,
  list: 'content',
  partEvent: 'response.content_part',
  textEvent: `response.${part}`,
});

export const OUTPUT_TEXT = content('message', 'output_text', 'text');
export const REASONING_TEXT = content('reasoning', 'reasoning_text', 'text');
export const SUMMARY_TEXT: PartKind = {
  part: 'summary_text',
  item: 'reasoning',
  field: 'text',
  list: 'summary',
  partEvent: 'response.reasoning_summary_part',
  textEvent: 'response.reasoning_summary_text',
};
export const REFUSAL = content('message', 'refusal', 'refusal');
export const PART_KINDS = [OUTPUT_TEXT, REFUSAL, REASONING_TEXT, SUMMARY_TEXT];

/** How each kind of call streams what the model wrote. */
export const CALL_KINDS: Channel[] = [
  { item: 'function_call', field: 'arguments', textEvent: 'response.function_call_arguments' },
  { item: 'custom_tool_call', field: 'input', textEvent: 'response.custom_tool_call_input' },
];

export const ITEM_ADDED = 'response.output_item.added';
export const ITEM_DONE = 'response.output_item.done';

export function partOf(kind: PartKind, text: string): JsonObject {
  return { type: kind.part, [kind.field]: text, ...(kind === OUTPUT_TEXT && { annotations: [] }) };
}

/** The text of an item's parts of one kind. */
export function textOf(item: JsonObject, kind: PartKind): string {
  const parts = asArray(item[kind.list]).map(asObject);
  return parts.map((part) => (part.type === kind.part && asString(part[kind.field])) || '').join('');
}

/** An item as `output_item.added` shows it, before anything was written. */
export function emptied(item: JsonObject): JsonObject {
  if (item.type === 'message') return { role: 'assistant', ...item, status: 'in_progress', content: [] };
  if (item.type === 'reasoning') return { ...item, summary: [], ...(item.content ? { content: [] } : {}) };
  const call = CALL_KINDS.find((kind) => kind.item === item.type);
  if (call) return { ...item, status: 'in_progress', [call.field]: '' };
  return item.status ? { ...item, status: 'in_progress' } : item;
}

/** The events that stream a finished item from start to end. */
export function itemEvents(item: JsonObject, index: number): JsonObject[] {
  return [
    { type: ITEM_ADDED, output_index: index, item: emptied(item) },
    ...contentEvents(item, index),
    { type: ITEM_DONE, output_index: index, item },
  ];
}

/** The events between an item's start and its end. */
export function contentEvents(item: JsonObject, index: number): JsonObject[] {
  const owner = { item_id: item.id, output_index: index };
  const name = item.type === 'function_call' ? item.name : undefined;
  const textEvents = (kind: Channel, place: JsonObject, text: string): JsonObject[] => [
    { type: `${kind.textEvent}.delta`, ...place, delta: text },
    { type: `${kind.textEvent}.done`, ...place, [kind.field]: text, name },
  ];
  const call = CALL_KINDS.find((kind) => kind.item === item.type);
  if (call) return textEvents(call, owner, asString(item[call.field]) ?? '');
  return (['summary', 'content'] as const).flatMap((list) =>
    asArray(item[list]).flatMap((part, at) => {
      const kind = PART_KINDS.find((each) => each.part === asObject(part).type && each.list === list);
      if (!kind) return [];
      const place = { ...owner, [`${list}_index`]: at };
      // Strict clients want this list in the text's events too.
      const logprobs = asObject(part).logprobs && [];
      return [
        { type: `${kind.partEvent}.added`, ...place, part: { ...partOf(kind, ''), logprobs } },
        ...textEvents(kind, { ...place, logprobs }, asString(asObject(part)[kind.field]) ?? ''),
        { type: `${kind.partEvent}.done`, ...place, part },
      ];
    }),
  );
}
