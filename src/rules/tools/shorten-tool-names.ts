import { z } from 'zod';
import type { Api } from '../../model/capture';
import type { JsonObject } from '../../model/json';
import { changes, mapList, mapMember, mapPayloads } from '../replies/support/changes';
import { callChunk, chatCall, chatTool } from '../replies/support/example-parts';
import { mapCalls, mapChatCalls } from '../replies/support/map-calls';
import { defineRule } from '../rule';
import { isCall, mapChosenTools, mapTools } from './support/responses-tools';
import { NAME_LIMIT, shortName } from './support/short-name';

type Mapper = (owner: JsonObject) => JsonObject;

/** Maps whatever holds a tool's name in a request: declarations, `tool_choice`, and earlier calls and results. */
function mapNamed(api: Api, body: JsonObject, map: Mapper): JsonObject {
  const inTool: Mapper = (tool) => mapMember(mapMember(map(tool), 'function', map), 'custom', map);
  const inAllowed: Mapper = (choice) =>
    mapMember(inTool(choice), 'allowed_tools', (list) => mapList(list, 'tools', inTool));
  const declared = mapMember(mapChosenTools(mapTools(body, inTool), inTool), 'tool_choice', inAllowed);
  if (api === 'responses') return mapList(declared, 'input', (item) => (isCall(item) ? map(item) : item));
  return mapList(declared, 'messages', (message) => {
    if (api === 'anthropic') return mapCalls(api, message, map);
    return message.role === 'tool' ? map(message) : mapChatCalls(message, map);
  });
}

const renaming =
  (rename: (name: string) => string): Mapper =>
  (owner) =>
    typeof owner.name === 'string' ? { ...owner, name: rename(owner.name) } : owner;

const long = 'mcp__browser_automation_for_end_to_end_tests__list_network_requests_by_page';
const short = shortName(long, NAME_LIMIT);
const request = (name: string): JsonObject => ({
  tools: [chatTool(name)],
  tool_choice: { type: 'function', function: { name } },
  messages: [{ role: 'assistant', tool_calls: [chatCall('a', name, '{}')] }],
});
const use = (name: string): JsonObject => ({ content: [{ type: 'tool_use', id: 'a', name, input: {} }] });

export const shortenToolNames = defineRule({
  id: 'shorten-tool-names',
  title: 'Shorten long tool names',
  description:
    'Cuts a name that is over the limit and ends it with a hash, in the declarations, in tool_choice and in earlier ' +
    'calls. Calls in the reply get the full name back.',
  group: 'Tools',
  apis: ['chat', 'responses', 'anthropic'],
  safety: 'safe',
  options: z.object({ limit: z.int().min(16).default(NAME_LIMIT).describe('The longest name that the server takes.') }),
  request: ({ api, body }, { limit }) =>
    changes(
      body,
      mapNamed(
        api,
        body,
        renaming((name) => shortName(name, limit)),
      ),
    ),
  reply({ request: { api, body } }, { limit }) {
    const full = new Map<string, string>();
    const remember = (name: string): string => {
      if (name.length > limit) full.set(shortName(name, limit), name);
      return name;
    };
    mapNamed(api, body, renaming(remember));
    const restore = renaming((name) => full.get(name) ?? name);
    return full.size > 0 ? mapPayloads((payload) => mapCalls(api, payload, restore)) : null;
  },
  examples: [
    {
      title: 'A long MCP name, streamed back',
      api: 'chat',
      request: request(long),
      reply: { events: [callChunk(0, 'b', short, '{}')] },
      becomes: { request: request(short), reply: { events: [callChunk(0, 'b', long, '{}')] } },
    },
    {
      title: 'A whole message',
      api: 'anthropic',
      request: { tools: [{ name: long }] },
      reply: { body: use(short) },
      becomes: { request: { tools: [{ name: short }] }, reply: { body: use(long) } },
    },
  ],
});
