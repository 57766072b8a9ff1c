// A Responses server keeps what it answered, so that a later request can name it. Here the translator keeps it: in memory,
// and behind that in the record.
import { asArray, asObject, asString, type Json, type JsonObject } from '../../model/json';
import type { Memory, SideRequest } from '../common/endpoints/endpoints';
import { RefusedRequest } from '../common/replies/failure';
import { asksCompaction } from './compaction';

/** A response and the request for it are kept apart, since a reference to an item needs only the first. */
const keyOf = (part: 'request' | 'response', id: Json | undefined): string => `${part} ${id}`;

export const responseIdIn = (key: string): string => key.slice(key.indexOf(' ') + 1);

const itemsIn = ({ input }: JsonObject): Json[] =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : asArray(input);

/** What to keep of an exchange. */
export function entriesOf(url: string, body: JsonObject, response: JsonObject): [key: string, value: Json][] {
  // On a socket, a response can be continued even if it is not to be stored.
  if (response.status === 'failed' || (body.store === false && body.type !== 'response.create')) return [];
  const { input, previous_response_id } = body;
  // A compaction stands for all that came before it.
  const history = asksCompaction(url, itemsIn(body)) ? {} : { input, previous_response_id };
  return [
    [keyOf('request', response.id), history],
    [keyOf('response', response.id), response],
  ];
}

function notFound(id: Json | undefined, status: number, code?: string): RefusedRequest {
  const why = 'Midstream has the responses that it translated, unless they had store: false or were deleted';
  return new RefusedRequest(status, `Previous response with id '${id}' not found. ${why}.`, code);
}

/** Gives what is kept under a key. `refusal` is the answer to a request that cannot do without it. */
type LookUp = (key: string, refusal: () => RefusedRequest) => JsonObject;

/** An item's id is its kind, what is unique in its response's id, and its index. */
function resolved(item: Json, lookUp: LookUp): Json {
  const { type = 'item_reference', id, ...more } = asObject(item);
  if (type !== 'item_reference' || Object.keys(more).length > 0 || typeof id !== 'string') return item;
  const refusal = (): RefusedRequest =>
    new RefusedRequest(404, `Item with id '${id}' not found. Send the item itself, or set store: false.`);
  const { output } = lookUp(keyOf('response', `resp_${id.split('_')[1]}`), refusal);
  return asArray(output).find((each) => asObject(each).id === id) ?? item;
}

function gatherInput(body: JsonObject, lookUp: LookUp): Json[] {
  const newestFirst: Json[][] = [];
  const passed = new Set<string>();
  for (let request = body; ; ) {
    newestFirst.push(itemsIn(request).map((item) => resolved(item, lookUp)));
    const id = asString(request.previous_response_id);
    if (!id || passed.has(id)) return newestFirst.reverse().flat();
    passed.add(id);
    const refusal = (): RefusedRequest => notFound(id, 400, 'previous_response_not_found');
    newestFirst.push(asArray(lookUp(keyOf('response', id), refusal).output));
    request = lookUp(keyOf('request', id), refusal);
  }
}

/** The request's input, with all that it only names. */
export const wholeInput = (body: JsonObject, memory: Memory): Json[] =>
  gatherInput(body, (key, refusal) => {
    const kept = memory.get(key);
    if (!kept) throw refusal();
    return asObject(kept);
  });

const idInPath = (url: string): string | undefined => /\/responses\/(resp_\w+)\/?(\?|$)/.exec(url)?.[1];

export function forgottenKeys(url: string, body: JsonObject, memory: Memory): string[] {
  const keys = new Set<string>();
  const lookUp = (key: string): JsonObject => {
    if (memory.get(key) === undefined) keys.add(key);
    return asObject(memory.get(key));
  };
  if (idInPath(url)) lookUp(keyOf('response', idInPath(url)));
  else gatherInput(body, lookUp);
  return [...keys];
}

/** A request to fetch or delete a response. */
export function storedSideOf(path: string, method: string): SideRequest | null {
  const id = idInPath(path);
  if (!id) return null;
  const answer = (memory: Memory): Json => {
    const response = memory.get(keyOf('response', id));
    if (!response) throw notFound(id, 404);
    if (method !== 'DELETE') return response;
    // Null, so that it is not taken from the record again.
    memory.set(keyOf('response', id), null);
    return { id, object: 'response.deleted', deleted: true };
  };
  return { kind: 'own', answer };
}
