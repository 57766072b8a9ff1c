import type { JsonObject } from '../../model/json';
import { filled, numeric } from '../common/content';
import type { BlockList } from '../common/replies/blocks';
import { ItemFinder } from './item-finder';
import { typeOfItem } from './items';
import { OutputItem } from './output-item';

/** The items of a response, as its events tell of them. */
export class Output extends ItemFinder<OutputItem> {
  constructor(private readonly blocks: BlockList) {
    super();
  }

  open(type: string, id: string | undefined, index: number | undefined, callId?: string): OutputItem {
    if (index !== undefined && this.byIndex.has(index)) this.blocks.restartAt(index);
    return this.add(new OutputItem(this.blocks, type, id, index), index, callId);
  }

  /** Reads `output_item.added` or `output_item.done`. */
  announce(event: JsonObject, wire: JsonObject, done: boolean): void {
    const [type, id, index] = [typeOfItem(wire), filled(wire.id), numeric(event.output_index)];
    const found = this.continued(event, wire, done);
    if (done && !found && index !== undefined) this.withdraw(index, id);
    const item = found ?? this.open(type, id, index, filled(wire.call_id));
    item.update(wire);
    if (done) item.finish();
    item.spot(wire);
  }

  /** An item may finish as another type than it was announced with: Perplexity's searches begin as function calls. */
  private withdraw(index: number, finishedId: string | undefined): void {
    const item = this.byIndex.get(index);
    if (!item?.onlyAnnounced || (finishedId !== undefined && finishedId !== item.id)) return;
    item.withdraw();
    this.remove(item, index);
  }

  /** Reads the output of a whole or final response, which may hold what the stream left out. */
  reconcile(output: JsonObject[]): void {
    const streamed = this.pair(output);
    for (const [index, wire] of output.entries()) {
      // An item that the stream left out goes before the one that took its index.
      const position = this.byIndex.has(index) ? index - 0.5 : index;
      const item = streamed[index] ?? new OutputItem(this.blocks, typeOfItem(wire), filled(wire.id), position);
      if (item.lacks(wire)) item.update(wire);
      item.finish();
      item.spot(wire);
    }
  }
}
