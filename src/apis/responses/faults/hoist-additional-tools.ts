import { defineRequestRule } from '../../../faults/define';
import type { JsonObject } from '../../../model/json';
import { remove, set } from '../../../wire/edit';
import { inputOf } from './input';
import { isToolCarrier, membersOf, toolEntries } from './tools';

/** One declaration for each tool: the last, in the place of the first. Namespaces of one name are joined. */
function distinct(tools: JsonObject[]): JsonObject[] {
  const byName = new Map<string, JsonObject>();
  for (const tool of tools) {
    const key = JSON.stringify([tool.type === 'namespace', tool.name ?? tool]);
    const earlier = byName.get(key);
    const joins = earlier && tool.type === 'namespace';
    byName.set(key, joins ? { ...tool, tools: distinct([...membersOf(earlier), ...membersOf(tool)]) } : tool);
  }
  return [...byName.values()];
}

const search = { type: 'function', name: 'search', parameters: { type: 'object' } };
const question = { role: 'user', content: 'Find the config' };

export const hoistAdditionalTools = defineRequestRule({
  id: 'hoist-additional-tools',
  title: 'Move additional_tools into tools',
  description:
    'Codex declares its tools in an additional_tools input item, which most servers refuse. ' +
    'This moves them to the top-level tools list and removes the item.',
  group: 'Tools',
  apis: ['responses'],
  request({ body }) {
    const removals = inputOf(body).flatMap(({ path, value }) => (isToolCarrier(value) ? remove(path) : []));
    const tools = removals.length > 0 ? distinct(toolEntries(body, isToolCarrier).map(({ value }) => value)) : [];
    return tools.length > 0 ? [...removals, set(['tools'], tools)] : removals;
  },
  examples: {
    'Tools inside the input': {
      request: { input: [{ type: 'additional_tools', role: 'developer', tools: [search] }, question] },
      becomes: { input: [question], tools: [search] },
    },
    'A tool that is declared in both places': {
      request: { tools: [search], input: [question, { type: 'additional_tools', tools: [search] }] },
      becomes: { tools: [search], input: [question] },
    },
  },
});
