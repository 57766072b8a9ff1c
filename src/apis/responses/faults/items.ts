import { isHalfWritten } from '../../../faults/streams/support/argument-text';
import { mapList, mapMember } from '../../../faults/streams/support/payloads';
import { asArray, asObject, asString, type JsonObject } from '../../../model/json';
import { CALL_KINDS } from '../item-stream';

/** Clients go by the payload's `type`. Where it has none, the `event:` line says what the server meant. */
export const typeOfEvent = (event: JsonObject, name: string | null): string => asString(event.type) || name || '';

export const isTerminal = (type: unknown): boolean =>
  type === 'response.completed' || type === 'response.incomplete' || type === 'response.failed';

/** A message or a call: what a client acts on. */
export const isActedOn = (item: JsonObject): boolean =>
  item.type === 'message' || CALL_KINDS.some((kind) => kind.item === item.type);

export const isBlankMessage = (item: JsonObject): boolean =>
  item.type === 'message' && asArray(item.content).every((part) => asObject(part).text === '');

export const isCutCall = (item: JsonObject): boolean =>
  item.type === 'function_call' && isHalfWritten(asString(item.arguments) ?? '');

/** Maps every output item in an event or in a whole response. */
export function mapItems(payload: JsonObject, map: (item: JsonObject, at?: number) => JsonObject): JsonObject {
  const mapOutput = (response: JsonObject): JsonObject => mapList(response, 'output', map);
  return mapMember(mapMember(mapOutput(payload), 'response', mapOutput), 'item', map);
}
