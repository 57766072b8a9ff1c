import { isDeepStrictEqual } from 'node:util';
import { API_TITLES, type Api } from '../../../model/apis';
import { UserError } from '../../../model/errors';
import { asArray, asObject, formatPath, type Json, type JsonObject, type JsonPath, valueAt } from '../../../model/json';
import type { Message, Prompt, ToolSpec } from '../../../model/prompt';
import { changes, overlay, replace } from '../../../wire/changes';
import { type Edit, insert, remove } from '../../../wire/edit';
import { formOfRequest } from '../../bedrock/read-request';
import { DIALECTS } from '../../dialects';
import { pathKey, type RequestWriter, Source } from './request-writer';

export function writerOf(api: Api): RequestWriter {
  const writer = api !== 'http' && DIALECTS[api].requests;
  if (!writer) throw new UserError(`Requests of ${API_TITLES[api]} are read, but cannot be written.`);
  return writer;
}

/** A completion has one prompt, and no messages that could be changed. */
export function hasHistory({ api, url, body }: { api: Api; url: string; body: JsonObject }): boolean {
  const form = formOfRequest(api, body, url);
  return form !== 'http' && Boolean(DIALECTS[form].requests?.historyAt(body));
}

const sameItems = <Item>(a: readonly Item[], b: readonly Item[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at]);

const isSame = (message: Message, original: Message | undefined): boolean =>
  original?.role === message.role && !message.absorbed && sameItems(original.parts, message.parts);

const startsWith = (path: JsonPath, start: JsonPath): boolean => start.every((step, at) => path[at] === step);

/**
 * The edits that make a request say `after`, where `before` is what was read from it. A node that did not change keeps
 * its bytes, and one that did keeps those of every field that did not.
 */
export function editRequest(
  request: { api: Api; url: string; body: JsonObject },
  before: Prompt,
  after: Prompt,
): Edit[] {
  const { body } = request;
  const form = formOfRequest(request.api, body, request.url);
  if (after === before || form === 'http') return [];
  const writer = writerOf(form);
  const source = new Source(body, before);
  const edits = [
    ...changes(body, overlay(body, [], writer.head(before, source), writer.head(after, source))),
    ...editHistory(writer, source, before, after),
    ...editTools(writer, source, before.tools, after.tools),
  ];
  const [unwritten] = source.unwritten;
  if (unwritten) throw new Error(`This API has no place for the ${unwritten.kind} of ${formatPath(unwritten.path)}`);
  return edits;
}

/** A message, with the unknown fields of those that it absorbed. Its own come first. */
function writeMessage(
  writer: RequestWriter,
  source: Source,
  message: Message,
  originals: Map<string, Message>,
): JsonObject {
  const written = writer.message(message, source);
  const own = asObject(source.sent(message));
  for (const other of message.absorbed ?? []) {
    const known = writer.message(originals.get(pathKey(other)) ?? other, source);
    for (const [key, value] of Object.entries(asObject(source.sent(other)))) {
      if (!(key in known || key in own || key in written)) written[key] = value;
    }
  }
  return written;
}

function editHistory(writer: RequestWriter, source: Source, before: Prompt, after: Prompt): Edit[] {
  const path = writer.historyAt(source.body);
  if (!path && !isDeepStrictEqual(before.messages, after.messages))
    throw new Error('This request has no history to change.');
  if (!path || (sameItems(before.messages, after.messages) && sameItems(before.system, after.system))) return [];
  const [was, next] = [writer.arrange(before, source), writer.arrange(after, source)];
  if (was.length === next.length && next.every((message, at) => isSame(message, was[at]))) return [];
  const sent = valueAt(source.body, path);
  const originals = new Map(was.map((message) => [pathKey(message), message]));

  // An item that says nothing is in no message. It stays before the item that it stood before.
  const unread = new Map<string, Json[]>();
  const waiting: Json[] = [];
  for (const [at, item] of asArray(sent).entries()) {
    const key = pathKey({ path: [...path, at] });
    if (!originals.has(key)) waiting.push(item);
    else if (waiting.length > 0) unread.set(key, waiting.splice(0));
  }

  const items = next.flatMap((message): Json[] => {
    const key = pathKey(message);
    const original = originals.get(key);
    const lead = unread.get(key) ?? [];
    unread.delete(key);
    if (Array.isArray(sent) && original && isSame(message, original)) return [...lead, source.sent(original) ?? null];
    return [
      ...lead,
      source.respell(message, original, (each) => writeMessage(writer, source, each, originals)) ?? null,
    ];
  });
  return changes(sent, items.concat(waiting), path);
}

/** Tools stand in several lists, and each list keeps its own. */
function editTools(writer: RequestWriter, source: Source, before: ToolSpec[], after: ToolSpec[]): Edit[] {
  if (sameItems(before, after)) return [];
  const originals = new Map(before.map((tool) => [pathKey(tool), tool]));
  const kept = after.filter((tool) => originals.has(pathKey(tool)));
  const keptKeys = new Set(kept.map(pathKey));
  const listOf = ({ path }: ToolSpec): string =>
    pathKey({ path: typeof path.at(-1) === 'number' ? path.slice(0, -1) : path });
  const places = new Map<string, JsonPath[]>();
  for (const tool of before.toReversed().filter((each) => keptKeys.has(pathKey(each)))) {
    const list = places.get(listOf(tool)) ?? [];
    list.push(tool.path);
    places.set(listOf(tool), list);
  }
  const changed = kept.flatMap((tool) => {
    const place = places.get(listOf(tool))?.pop() ?? tool.path;
    const written = source.respell(tool, originals.get(pathKey(tool)), writer.tool) ?? {};
    return sameItems(place, tool.path) ? changes(source.sent(tool), written, place) : [replace(place, written)];
  });

  const root = writer.toolsAt(source.body);
  const fresh = after.filter((tool) => !originals.has(pathKey(tool))).map((tool) => writer.tool(tool, {}));
  const end = [...root, asArray(valueAt(source.body, root)).length];
  const added = fresh.length > 0 ? (writer.listTools?.(fresh) ?? fresh).map((tool) => insert(end, tool)) : [];

  // Servers refuse an empty list of tools, so whatever held only removed ones goes with them.
  const staying = [...kept.map(({ path }) => path), ...(added.length > 0 ? [end] : [])];
  const holdsMore = (path: JsonPath): boolean => staying.some((each) => startsWith(each, path));
  const emptied = ({ path }: ToolSpec): JsonPath => {
    const holders = path.map((_, at) => path.slice(0, at + 1)).slice(root.length - 1);
    return (startsWith(path, root) && holders.find((holder) => !holdsMore(holder))) || path;
  };
  const removed = before.filter((tool) => !keptKeys.has(pathKey(tool))).map((tool) => remove(emptied(tool)));
  return [...changed, ...added, ...removed];
}

export function withValueAt(holder: JsonObject, [step, ...rest]: JsonPath, value: Json): JsonObject {
  const key = String(step);
  return { ...holder, [key]: rest.length > 0 ? withValueAt(asObject(holder[key]), rest, value) : value };
}

/** A prompt as a new request, in the API's usual spelling. */
export function writeRequest(api: Exclude<Api, 'http'>, prompt: Prompt): { path: string; body: JsonObject } {
  const writer = writerOf(api);
  const source = new Source();
  const items = writer.arrange(prompt, source).map((message) => writer.message(message, source));
  const tools = prompt.tools.map((tool) => writer.tool(tool, {}));
  let body = withValueAt(writer.head(prompt, source), writer.historyAt({}) ?? [], items);
  if (tools.length > 0) body = withValueAt(body, writer.toolsAt({}), writer.listTools?.(tools) ?? tools);
  return { path: writer.path(prompt), body };
}
