import { defineRequestRule } from '../../../faults/define';
import { isObject, type JsonObject } from '../../../model/json';
import { copy, type Edit, remove, set } from '../../../wire/edit';
import { type Entry, listOf } from '../../../wire/entries';

const TOOL_DEFAULTS: JsonObject = { description: null, parameters: null, strict: false };

function flatten({ path, value }: Pick<Entry, 'path' | 'value'>, defaults: JsonObject): Edit[] {
  const nested = value.function;
  if (value.type !== 'function' || !isObject(nested)) return [];
  const lifted = Object.keys(nested).filter((key) => key !== 'type' && key !== 'function');
  const missing = Object.keys(defaults).filter((key) => !(key in nested) && !(key in value));
  return [
    remove([...path, 'function']),
    ...lifted.map((key) => set([...path, key], copy([...path, 'function', key]))),
    ...missing.map((key) => set([...path, key], defaults[key] ?? null)),
  ];
}

export const responsesFlatTools = defineRequestRule({
  id: 'responses-flat-tools',
  title: 'Flatten chat-style tools',
  description:
    'A function tool nested as in Chat Completions becomes flat, and so does a `tool_choice` that names one. Description and parameters default to null, and strict to false.',
  group: 'Tools',
  apis: ['responses'],
  request: ({ body }) => [
    ...listOf(body, 'tools').flatMap((tool) => flatten(tool, TOOL_DEFAULTS)),
    ...(isObject(body.tool_choice) ? flatten({ path: ['tool_choice'], value: body.tool_choice }, {}) : []),
  ],
  examples: {
    'A nested tool, and the choice of it': {
      request: {
        tools: [{ type: 'function', function: { name: 'run', description: 'Runs a script' } }],
        tool_choice: { type: 'function', function: { name: 'run' } },
      },
      becomes: {
        tools: [{ type: 'function', name: 'run', description: 'Runs a script', parameters: null, strict: false }],
        tool_choice: { type: 'function', name: 'run' },
      },
    },
  },
});
