import { mapList, mapMember } from '../../../faults/streams/support/payloads';
import { asArray, asObject, type JsonObject } from '../../../model/json';
import { childrenOf, type Entry, listOf } from '../../../wire/entries';

export const isToolCarrier = (item: JsonObject): boolean => item.type === 'additional_tools';
const holdsTools = (item: JsonObject): boolean => isToolCarrier(item) || item.type === 'tool_search_output';
export const isCallItem = (item: JsonObject): boolean =>
  item.type === 'function_call' || item.type === 'custom_tool_call';

/** The tools of a Responses request, wherever it declares them. Namespaces stay closed. */
export function toolEntries(body: JsonObject, isHolder = holdsTools): Entry[] {
  const carriers = listOf(body, 'input').filter(({ value }) => isHolder(value));
  return listOf(body, 'tools').concat(carriers.flatMap((carrier) => childrenOf(carrier, 'tools')));
}

export const declaredTools = (body: JsonObject): JsonObject[] => toolEntries(body).map(({ value }) => value);

export const membersOf = (tool: JsonObject): JsonObject[] =>
  tool.type === 'namespace' ? asArray(tool.tools).map(asObject) : [tool];

/** Maps each list of tools: the request's own, and those that an item adds or a search found. */
export function mapToolLists(body: JsonObject, map: (owner: JsonObject) => JsonObject): JsonObject {
  return mapList(map(body), 'input', (item) => (holdsTools(item) ? map(item) : item));
}

/** Maps each declared tool, inside namespaces too. */
export function mapTools(body: JsonObject, map: (tool: JsonObject) => JsonObject): JsonObject {
  return mapToolLists(body, (owner) =>
    mapList(owner, 'tools', (tool) => (tool.type === 'namespace' ? mapList(tool, 'tools', map) : map(tool))),
  );
}

/** Maps the tool that `tool_choice` forces, or each tool that it allows. */
export function mapChosenTools(body: JsonObject, map: (tool: JsonObject) => JsonObject): JsonObject {
  return mapMember(body, 'tool_choice', (choice) =>
    choice.type === 'allowed_tools' ? mapList(choice, 'tools', map) : map(choice),
  );
}
