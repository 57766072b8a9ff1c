import type { JsonObject } from '../../model/json';
import { filled, numeric } from '../common/content';
import type { BlockList } from '../common/replies/blocks';
import { typeOfItem } from './items';
import { OutputItem } from './output-item';

const agree = (one: unknown, other: unknown): boolean => !one || !other || one === other;

/** The items of a response, though servers omit or reuse indexes, change ids and skip announcements. */
export class Output {
  private readonly byIndex = new Map<number, OutputItem>();
  private readonly byId = new Map<string, OutputItem>();
  private readonly lastOfType = new Map<string, OutputItem>();
  private readonly unpaired = new Set<OutputItem>();

  constructor(private readonly blocks: BlockList) {}

  /** Some servers name a call by its `call_id` where its item's id belongs. */
  open(type: string, id: string | undefined, index: number | undefined, callId?: string): OutputItem {
    const item = new OutputItem(this.blocks, type, id, index);
    if (index !== undefined && this.byIndex.has(index)) this.blocks.restartAt(index);
    if (index !== undefined) this.byIndex.set(index, item);
    for (const name of [callId, id]) if (name) this.byId.set(name, item);
    this.lastOfType.set(type, item);
    this.unpaired.add(item);
    return item;
  }

  /** With no `type`, an item of any type will do. */
  find(event: JsonObject, type: string | undefined, id = filled(event.item_id)): OutputItem | undefined {
    const fits = (item: OutputItem | undefined): item is OutputItem =>
      item !== undefined && (type ?? item.type) === item.type;
    const index = numeric(event.output_index);
    const indexed = index === undefined ? undefined : this.byIndex.get(index);
    if (fits(indexed) && indexed.id === id) return indexed;
    const named = id === undefined ? undefined : this.byId.get(id);
    // Some servers give every item of a type the same id, so a new index outranks the id of a finished item.
    const known = named?.done && index !== undefined && !indexed ? undefined : named;
    // Others number their deltas and their items differently.
    const latest = type && (index === undefined || (!id && !event.item)) ? this.lastOfType.get(type) : undefined;
    return [known, indexed, latest?.done ? undefined : latest].find(fits);
  }

  /** Reads `output_item.added` or `output_item.done`. */
  announce(event: JsonObject, wire: JsonObject, done: boolean): OutputItem {
    const [id, index] = [filled(wire.id), numeric(event.output_index)];
    const found = this.continued(event, wire, done);
    if (done && !found && index !== undefined) this.withdraw(index, id);
    const item = found ?? this.open(typeOfItem(wire), id, index, filled(wire.call_id));
    item.update(wire);
    if (done) item.finish();
    else item.announced ??= wire;
    item.spot(wire);
    return item;
  }

  /** Reads the output of a whole or final response, which may hold what the stream left out. */
  reconcile(output: JsonObject[]): OutputItem[] {
    const streamed = this.pair(output);
    return output.map((wire, index) => {
      // An item that the stream left out goes before the one that took its index.
      const position = this.byIndex.has(index) ? index - 0.5 : index;
      const item = streamed[index] ?? new OutputItem(this.blocks, typeOfItem(wire), filled(wire.id), position);
      if (item.lacks(wire)) item.update(wire);
      item.finish();
      item.spot(wire);
      return item;
    });
  }

  /** The item that an `output_item.added` or `.done` goes on with. Undefined when it is about another. */
  private continued(event: JsonObject, wire: JsonObject, done: boolean): OutputItem | undefined {
    const [id, callId] = [filled(wire.id), filled(wire.call_id)];
    const found = this.find(event, typeOfItem(wire), id ?? callId);
    const isSame = found?.id === id && agree(callId, found?.call?.callId);
    if (done) return isSame || !found?.done ? found : undefined;
    const index = numeric(event.output_index);
    const isSamePlace = index === undefined || this.byIndex.has(index);
    const isRepeat = isSame && agree(wire.name, found?.announced?.name);
    return isSamePlace && !found?.done && (isRepeat || !found?.announced) ? found : undefined;
  }

  /** An item may finish as another type than it was announced with: Perplexity's searches begin as function calls. */
  private withdraw(index: number, finishedId: string | undefined): void {
    const item = this.byIndex.get(index);
    if (!item?.onlyAnnounced || !(finishedId === undefined || finishedId === item.id)) return;
    item.withdraw();
    this.byIndex.delete(index);
    this.unpaired.delete(item);
  }

  /** The streamed item behind each of a final output: by id, and where the ids have changed, the next of its type. */
  private pair(output: JsonObject[]): (OutputItem | undefined)[] {
    const ids = new Set(output.flatMap((wire) => [wire.id, wire.call_id]));
    const waiting = new Map<string, OutputItem[]>();
    for (const item of [...this.unpaired].reverse()) {
      const key = [item.call?.callId, item.id].find((id) => id && ids.has(id));
      const queue = waiting.get(`${item.type} ${key}`) ?? [];
      queue.push(item);
      waiting.set(`${item.type} ${key}`, queue);
    }
    this.unpaired.clear();
    return output.map((wire) => {
      const type = (wire.type ? undefined : this.byId.get(filled(wire.id) ?? '')?.type) ?? typeOfItem(wire);
      const queues = [filled(wire.call_id), filled(wire.id)].flatMap((id) => (id ? [`${type} ${id}`] : []));
      return [...queues, `${type} undefined`]
        .map((key) => waiting.get(key))
        .find((queue) => queue?.length)
        ?.pop();
    });
  }
}
