import { asArray, asObject, asString, type JsonObject } from '../../../model/json';
import { CALL_KINDS, contentEvents, type PartKind, partOf } from '../item-stream';
import type { OutputItem, Part } from '../output-item';

/** How much of an item that the reader knows has been told to the client. */
export class SentItem {
  done = false;
  /** The parts that an event has announced, and whether each has had text. */
  readonly parts = new Map<Part, boolean>();

  constructor(
    readonly read: OutputItem,
    readonly index: number,
    /** As announced, and then as finished. */
    public item: JsonObject,
  ) {}

  /** The members by which an event names this item, or a part of it. */
  addressOf(part?: Part): JsonObject {
    const address = { item_id: this.item.id, output_index: this.index };
    return part?.kind.list ? { ...address, [`${part.kind.list}_index`]: part.index } : address;
  }

  /** The events for text that a finished message has and no delta carried. */
  unsentEvents(message: JsonObject): JsonObject[] {
    if (message.type !== 'message' || this.done) return [];
    if (this.parts.size + asArray(this.item.content).length === 0) return contentEvents(message, this.index);
    return [...this.parts].flatMap(([part, hasText]) => {
      const delta = !hasText && asString(asObject(asArray(message.content)[part.index])[part.kind.field]);
      return delta ? [{ type: `${part.kind.textEvent}.delta`, ...this.addressOf(part), delta }] : [];
    });
  }

  /** `item`, with whatever it leaves empty taken from the deltas. */
  completed(item: JsonObject): JsonObject {
    const isAsAnnounced = item === this.item;
    const call = CALL_KINDS.find((kind) => kind.item === item.type);
    const written = this.read.call?.arguments;
    if (call) return written && (isAsAnnounced || !item[call.field]) ? { ...item, [call.field]: written } : item;
    // Reasoning may be streamed for display and left out of the finished item on purpose.
    if (item.type !== 'message' && !isAsAnnounced) return item;
    let result = item;
    for (const list of ['content', 'summary'] as const) {
      const parts = [...this.read.parts[list].values()];
      const isBlank = isAsAnnounced || asArray(item[list]).every((part) => asObject(part).text === '');
      if (isBlank && parts.some((part) => part.text)) {
        result = { ...result, [list]: parts.map((part) => partOf(part.kind as PartKind, part.text)) };
      }
    }
    return result;
  }
}
