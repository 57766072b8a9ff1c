import { defineRequestRule } from '../../../faults/define';
import { set } from '../../../wire/edit';
import { listOf } from '../../../wire/entries';

const RUN = { type: 'function', name: 'run' };

export const nameHostedTools = defineRequestRule({
  id: 'name-hosted-tools',
  title: 'Give built-in search tools a name',
  description:
    'Ollama up to 0.32 makes a function with no name of `web_search` and `tool_search`, and then returns calls of other functions without theirs. This names each after its type. Later versions ignore the name, and run the tool.',
  group: 'Tools',
  apis: ['responses'],
  request({ body }) {
    const tools = listOf(body, 'tools');
    if (!tools.some(({ value }) => value.type === 'function')) return [];
    return tools
      .filter(({ value: { type, name } }) => (type === 'web_search' || type === 'tool_search') && !name)
      .map(({ path, value }) => set([...path, 'name'], String(value.type)));
  },
  examples: {
    'A search beside a function': {
      request: { tools: [RUN, { type: 'web_search' }] },
      becomes: { tools: [RUN, { type: 'web_search', name: 'web_search' }] },
    },
    'A search alone': { request: { tools: [{ type: 'web_search' }] } },
  },
});
