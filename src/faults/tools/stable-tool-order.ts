import { isDeepStrictEqual } from 'node:util';
import { readPrompt } from '../../apis';
import { NO_RECALL } from '../../model/decoded';
import { asObject, isObject, type Json, type JsonObject, valueAt } from '../../model/json';
import { pushTo } from '../../model/lists';
import type { ToolSpec } from '../../model/prompt';
import { type Edit, set } from '../../wire/edit';
import { defineRequestRule, MODEL_APIS, type RuleRequest } from '../define';

/** `value` with `first` in place of `schema`, wherever the API nests that. */
function withSchema(value: Json, schema: Json | undefined, first: Json): Json {
  if (value === schema) return first;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, withSchema(member ?? null, schema, first)]),
  );
}

/** The tool with its schema's keys in their first order, if nothing else about the schema has changed. */
function firstSpelling({ body, recall }: RuleRequest, { name, path, schema }: ToolSpec): Json {
  const tool = valueAt(body, path) ?? null;
  const first = valueAt(recall.toolSchemas, [name]);
  const reordered = first && JSON.stringify(first) !== JSON.stringify(schema) && isDeepStrictEqual(first, schema);
  return reordered ? withSchema(tool, schema, first) : tool;
}

/** A cache marker covers everything before it, so it keeps its position and not its tool. */
function withMarkerOf(tool: Json, old: Json | undefined): Json {
  const { cache_control, ...rest } = asObject(tool);
  const marker = asObject(old).cache_control;
  return cache_control === marker ? tool : { ...rest, cache_control: marker };
}

function reorder(request: RuleRequest, tools: ToolSpec[]): Edit[] {
  const { toolOrder } = request.recall;
  const ranks = new Map(toolOrder.map((name, at) => [name, at]));
  const rank = ({ name }: ToolSpec): number => ranks.get(name) ?? toolOrder.length;
  const sorted = [...tools].sort((a, b) => rank(a) - rank(b));
  return tools.flatMap(({ path }, at) => {
    const old = valueAt(request.body, path);
    const wanted = sorted[at];
    const tool = wanted ? withMarkerOf(firstSpelling(request, wanted), old) : old;
    return tool === old ? [] : [set(path, tool ?? null)];
  });
}

const tool = (name: string, more?: JsonObject): JsonObject => ({ name, input_schema: { type: 'object' }, ...more });
const MARKER = { cache_control: { type: 'ephemeral' } };

export const stableToolOrder = defineRequestRule({
  id: 'stable-tool-order',
  title: 'Keep tools in their first order',
  description:
    'A client that shuffles its tools, or the keys of their schemas, loses the prompt cache on every turn. This keeps the order that the agent first showed, and appends new tools.',
  group: 'Tools',
  apis: MODEL_APIS,
  recalls: true,
  request(request) {
    const { api, body, url, recall } = request;
    if (!recall.toolOrder.length) return [];
    // Each list of tools keeps its own.
    const lists = new Map<Json, ToolSpec[]>();
    for (const tool of readPrompt(api, body, url)?.tools ?? []) {
      const list = valueAt(body, tool.path.slice(0, -1));
      if (Array.isArray(list)) pushTo(lists, list, tool);
    }
    return [...lists.values()].flatMap((tools) => reorder(request, tools));
  },
  examples: {
    'Shuffled tools, a new one, and a cache marker': {
      api: 'anthropic',
      recall: { ...NO_RECALL, toolOrder: ['read', 'run'] },
      request: { messages: [], tools: [tool('grep'), tool('run'), tool('read', MARKER)] },
      becomes: { messages: [], tools: [tool('read'), tool('run'), tool('grep', MARKER)] },
    },
  },
});
