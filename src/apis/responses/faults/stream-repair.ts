import type { RuleReply, Sign } from '../../../faults/rule';
import { type IdMaker, idMaker } from '../../../faults/streams/support/ids';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../../model/json';
import { Assembler } from '../../common/replies/assembler';
import { apiOfEvent } from '../../detect';
import {
  CALL_KINDS,
  contentEvents,
  emptied,
  ITEM_ADDED,
  ITEM_DONE,
  PART_KINDS,
  type PartKind,
  partOf,
} from '../item-stream';
import type { OutputItem, Part } from '../output-item';
import { readResponsesReply, type Told } from '../read-reply';
import { isActedOn, isBlankMessage, isCutCall, isTerminal, typeOfEvent } from './items';
import { SentItem } from './sent-item';
import { ADDRESS, ORDER } from './stream-signs';

const OF_THE_RESPONSE = ['response', 'item', 'item_id', 'output_index', 'part', 'delta', 'text'];
const ID_PREFIXES: Record<string, string> = { message: 'msg', reasoning: 'rs', function_call: 'fc' };

/** The event itself if it has these members already. */
function having(event: JsonObject, members: JsonObject): JsonObject {
  for (const name in members) if (event[name] !== members[name]) return { ...event, ...members };
  return event;
}

/** Makes each event of a Responses stream say what the reader takes it to mean. */
export class ResponsesRepair {
  private readonly read = readResponsesReply(new Assembler());
  private readonly sent = new Map<OutputItem | undefined, SentItem>();
  private readonly makeId: IdMaker;
  private started = false;
  private type = '';
  private before: JsonObject[] = [];

  constructor(private readonly reply: RuleReply) {
    this.makeId = idMaker(reply.request);
  }

  /** The event as it should be, or null if it is not to be sent, and the events that should have come before it. */
  step(event: JsonObject, name: string | null): { before: JsonObject[]; json: JsonObject | null } {
    this.before = [];
    const type = typeOfEvent(event, name);
    this.type = type;
    if (!type.startsWith('response.')) {
      const isForeign = this.started && (apiOfEvent(event, name) ?? 'responses') !== 'responses';
      return { before: this.before, json: isForeign ? this.report(ORDER.foreign) : event };
    }
    if (event.type !== type) this.report(ORDER.typeMissing);
    const json = this.repair(type, having(event, { type }));
    return { before: this.before, json };
  }

  private report(sign: Sign): null {
    this.reply.note?.(sign, this.type);
    return null;
  }

  private repair(type: string, event: JsonObject): JsonObject | null {
    if (type === 'response.created') {
      this.started = true;
      return this.snapshot(event);
    }
    if (type === 'response.queued' || type === 'response.metadata' || type === 'response.failed') return event;
    // Providers send events of their own first, such as rate limits.
    if (!this.started && !isTerminal(type) && !OF_THE_RESPONSE.some((key) => key in event)) return event;
    if (!this.started) {
      this.started = true;
      this.report(ORDER.noCreated);
      const { id, created_at } = asObject(event.response);
      const response = this.opening({ id, created_at, object: 'response', status: 'in_progress' });
      this.before.push({ type: 'response.created', response });
    }
    if (type === 'response.in_progress') return this.snapshot(event);
    const told = this.read(event, null);
    if (isTerminal(type))
      return told.listed && isObject(event.response) ? this.terminal(event, event.response, told.listed) : event;
    if (told.item && type === ITEM_ADDED) return this.added(event, asObject(event.item), told.item);
    if (told.item && type === ITEM_DONE) return this.done(event, asObject(event.item), told.item);
    return this.inner(event, told);
  }

  /** The official SDKs take this event's response, and add each item to its `output`. */
  private snapshot(event: JsonObject): JsonObject {
    const response = asObject(event.response);
    if (!response.output) this.report(ORDER.openingIncomplete);
    return { ...event, response: this.opening(response) };
  }

  private opening(response: JsonObject): JsonObject {
    return {
      ...response,
      id: response.id ?? this.makeId('resp'),
      created_at: response.created_at ?? 0,
      model: response.model ?? this.reply.request.body.model ?? '',
      output: response.output ?? [],
    };
  }

  private added(event: JsonObject, item: JsonObject, read: OutputItem): JsonObject | null {
    if (this.sent.has(read)) return this.report(ORDER.itemRepeated);
    if (item.type === 'reasoning' && !item.summary) this.report(ORDER.itemUnreadable);
    if (item.type === 'message' && !(item.content && item.role)) this.report(ORDER.itemUnreadable);
    const sent = this.open(read, item);
    this.compare(event, item.id, sent);
    return { ...event, output_index: sent.index, item: sent.item };
  }

  private done(event: JsonObject, item: JsonObject, read: OutputItem): JsonObject {
    const isHeld = !this.sent.has(read) && read.parts.own.size > 0;
    const sent = this.sent.get(read) ?? this.announce(read, item, ORDER.itemOnlyClosed);
    this.compare(event, item.id, sent);
    if (isHeld) this.before.push(...contentEvents(sent.completed({ ...item, id: sent.item.id }), sent.index));
    return { ...event, output_index: sent.index, item: this.close(sent, item) };
  }

  /** An event about a part of an item, about a call's arguments, or about how a hosted tool is getting on. */
  private inner(event: JsonObject, { item, kind, part }: Told): JsonObject | null {
    const family = this.type.slice(0, this.type.lastIndexOf('.'));
    const partKind = PART_KINDS.find(
      (each) => each === kind && (family === each.textEvent || family === each.partEvent),
    );
    if (partKind && item && part) return this.partEvent(event, item, part, partKind);
    const isText = partKind || (kind && CALL_KINDS.includes(kind));
    const sent = this.sent.get(item);
    // A call cannot be announced without its name, so its arguments wait for its `output_item.done`.
    if (!sent) return isText ? this.report(ORDER.itemUnannounced) : event;
    if (!isText && event.item_id === undefined) return event;
    this.compare(event, event.item_id, sent);
    return having(event, sent.addressOf());
  }

  private partEvent(event: JsonObject, read: OutputItem, part: Part, kind: PartKind): JsonObject {
    const known = this.sent.get(read);
    const sent = known ?? this.announce(read, { type: kind.item, id: event.item_id });
    this.compare(event, event.item_id, sent);
    const address = sent.addressOf(part);
    const given = isObject(event.part) ? event.part : undefined;
    const isMislabelled = given && given.type !== kind.part;
    if (isMislabelled || event[`${kind.list}_index`] !== part.index) this.report(ADDRESS.partUnannounced);
    const inItem = asArray(sent.item[kind.list])[part.index];
    if (!sent.parts.has(part) && !inItem && !this.type.endsWith('.added')) {
      if (known) this.report(ADDRESS.partUnannounced);
      this.before.push({ type: `${kind.partEvent}.added`, ...address, part: partOf(kind, '') });
    }
    const text = asString(event.delta ?? (given ?? event)[kind.field]) ?? '';
    const hadText = sent.parts.get(part) ?? Boolean(asObject(inItem)[kind.field]);
    sent.parts.set(part, hadText || text !== '');
    if (text && !hadText && kind.item === 'message' && this.type.endsWith('.done')) {
      this.report(ORDER.textNotStreamed);
      this.before.push({ type: `${kind.textEvent}.delta`, ...address, delta: text });
    }
    if (event[kind.field] === '' && part.text && this.type.endsWith('.done')) {
      this.report(ORDER.textNotKept);
      return { ...event, ...address, [kind.field]: part.text };
    }
    return having(event, isMislabelled ? { ...address, part: partOf(kind, text) } : address);
  }

  private terminal(event: JsonObject, response: JsonObject, owners: OutputItem[]): JsonObject {
    const listed = new Map(owners.map((read, at) => [read, asObject(asArray(response.output)[at])]));
    if (event.type === 'response.completed') {
      // Freeform input does not show by itself whether it is whole.
      const isCut = response.status === 'incomplete' || response.status === 'failed';
      const mayClose = (read: OutputItem): boolean => !(isCut && read.call);
      for (const sent of this.sent.values())
        if (!sent.done && mayClose(sent.read)) this.closeLate(sent, listed.get(sent.read));
      // Codex takes calls and messages from `output_item.done` alone, so it misses one that is only in the final list.
      for (const [read, item] of listed) {
        if (!this.sent.has(read) && isActedOn(item) && !isCutCall(item) && mayClose(read))
          this.supplyDone(this.announce(read, item), item);
      }
    }
    const output = [...listed].map(([read, item]): JsonObject => {
      const sent = this.sent.get(read);
      return sent ? this.finished(sent, item, ORDER.outputIncomplete) : item;
    });
    for (const { read, done, index, item } of this.sent.values()) {
      if (!done || listed.has(read) || isBlankMessage(item) || (listed.size > 0 && !isActedOn(item))) continue;
      this.report(ORDER.outputIncomplete);
      output.splice(index, 0, item);
    }
    return output.length > 0 ? { ...event, response: { ...response, output } } : event;
  }

  private closeLate(sent: SentItem, final: JsonObject | undefined): void {
    const item = final ?? { ...sent.completed(sent.item), status: 'completed' };
    if (isCutCall(item)) return;
    this.report(isActedOn(item) ? ORDER.itemUnclosed : ORDER.asideUnclosed);
    this.supplyDone(sent, item);
  }

  private supplyDone(sent: SentItem, item: JsonObject): void {
    const closed = this.close(sent, item);
    this.before.push({ type: ITEM_DONE, output_index: sent.index, item: closed });
  }

  private open(read: OutputItem, item: JsonObject): SentItem {
    const index = this.sent.size;
    const id = item.id || this.makeId(ID_PREFIXES[read.type] ?? 'item', index);
    const sent = new SentItem(read, index, this.readable({ ...item, id }));
    this.sent.set(read, sent);
    return sent;
  }

  private announce(read: OutputItem, item: JsonObject, sign: Sign = ORDER.itemUnannounced): SentItem {
    this.report(sign);
    const sent = this.open(read, emptied(item));
    this.before.push({ type: ITEM_ADDED, output_index: sent.index, item: sent.item });
    return sent;
  }

  /** The item under its first id, with what it lacks of the stream. That lack is the `sign`. */
  private finished(sent: SentItem, item: JsonObject, sign: Sign): JsonObject {
    const full = sent.completed(item.type ? item : { ...item, type: sent.item.type });
    if (full !== item) this.report(sign);
    const known = sent.done ? sent.item.call_id : sent.read.announced?.call_id;
    if (known && item.call_id && item.call_id !== known) this.report(ORDER.callIdChanged);
    return { ...full, id: sent.item.id, call_id: known || item.call_id || sent.item.call_id };
  }

  private close(sent: SentItem, item: JsonObject): JsonObject {
    if (sent.item.call_id && !item.call_id) this.report(ORDER.callIdLost);
    const closed = this.readable(this.finished(sent, item, ORDER.textNotKept));
    if (item.type === 'function_call') closed.status ??= isCutCall(closed) ? 'incomplete' : 'completed';
    const unsent = sent.unsentEvents(closed);
    if (unsent.length > 0) this.report(ORDER.textNotStreamed);
    this.before.push(...unsent);
    sent.done = true;
    sent.item = closed;
    return closed;
  }

  /** An item with the members without which Codex and the AI SDK skip it. */
  private readable(item: JsonObject): JsonObject {
    if (item.type === 'message') return { ...item, role: item.role || 'assistant', content: item.content || [] };
    if (item.type === 'reasoning') return { ...item, summary: item.summary || [] };
    if (item.type !== 'function_call') return item;
    if (!item.call_id) this.report(ADDRESS.idMissing);
    return { ...item, call_id: item.call_id || this.makeId('call', item.id), arguments: item.arguments ?? '' };
  }

  private compare(event: JsonObject, id: unknown, sent: SentItem): void {
    if (event.output_index !== sent.index) {
      this.report(typeof event.output_index === 'number' ? ADDRESS.indexWrong : ADDRESS.indexMissing);
    }
    if (id !== sent.item.id) this.report(id ? ADDRESS.idChanged : ADDRESS.idMissing);
  }
}
