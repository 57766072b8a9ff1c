import { asNumber, asObject, asString, type JsonObject } from '../../../model/json';
import { created, type Emit, pass, type StreamEvent } from '../../events';
import { rewritten } from './payloads';

/**
 * Writes the events of a stream that names each by its `type`. Once one has been added or dropped, it renumbers
 * `sequence_number` from there on, where the server gives one.
 */
export class EventWriter {
  shifted = false;
  private next: number | undefined;

  /** What to send for `event`: the events to add before it, then `json` in its place, or nothing for null. */
  write(event: StreamEvent, json: JsonObject | null, before: JsonObject[] = []): Emit[] {
    const { sequence_number, type } = asObject(event.json);
    const own = asNumber(sequence_number);
    if (own !== undefined && !this.shifted) this.next = own;
    this.next ??= own;
    const emits = this.add(before);
    this.shifted ||= !json;
    if (!json) return emits;
    if (json === event.json && !this.shifted) {
      if (own !== undefined) this.next = own + 1;
      return [pass(event)];
    }
    const name = event.name !== null && json.type !== type ? asString(json.type) : undefined;
    return [...emits, rewritten(event, own === undefined ? json : this.numbered(json), name)];
  }

  add(events: JsonObject[]): Emit[] {
    this.shifted ||= events.length > 0;
    return events.map((json) => created(this.numbered(json), asString(json.type)));
  }

  private numbered(json: JsonObject): JsonObject {
    return this.next === undefined ? json : { ...json, sequence_number: this.next++ };
  }
}
