import { defineRequestRule } from '../../../faults/define';
import { isObject, type JsonObject } from '../../../model/json';
import { copy, type Edit, remove, set } from '../../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../../wire/entries';

const MEMBERS = ['name', 'arguments', 'description', 'parameters', 'input_schema', 'strict'];

function editsFor({ path, value }: Entry): Edit[] {
  if ((value.type ?? 'function') !== 'function') return [];
  const typed = value.type ? [] : [set([...path, 'type'], 'function')];
  if (isObject(value.function)) return typed;
  if (typeof value.name !== 'string') return [];
  const members = MEMBERS.filter((key) => key in value);
  const renamed = (key: string): string => (key === 'input_schema' ? 'parameters' : key);
  return [
    set([...path, 'function'], Object.fromEntries(members.map((key) => [renamed(key), copy([...path, key])]))),
    ...members.map((key) => remove([...path, key])),
    ...typed,
  ];
}

const RUN = { name: 'run', arguments: '{}' };
const CUSTOM = { id: 'c', type: 'custom', custom: { name: 'patch', input: 'x' } };
const calling = (...calls: JsonObject[]): JsonObject => ({ messages: [{ role: 'assistant', tool_calls: calls }] });

export const nestHistoryCalls = defineRequestRule({
  id: 'nest-history-calls',
  title: 'Give past calls and tools their type and their function',
  description:
    'A past call or a tool that has no `type` gets one. Where it is written flat, as in other APIs, its members move into `function`.',
  group: 'History',
  apis: ['chat'],
  request: ({ body }) =>
    [
      ...listOf(body, 'messages').flatMap((message) => childrenOf(message, 'tool_calls')),
      ...listOf(body, 'tools'),
    ].flatMap(editsFor),
  what: 'is not written as Chat Completions has it',
  finding: {
    id: 'history-call-incomplete',
    title: 'A past call or a tool lacks its type or its function',
    description: 'The client rebuilt a call from its own records, or wrote a tool as another API has it.',
    affects: 'Servers that validate the history, on every later turn',
    wording:
      /missing field `(type|function)`|(tool_calls|tools)\W+\d+\W+(type|function)\W*(is )?(\W|$|missing|required|Field required)|Missing tool call (type|function)/i,
    because: 'and this server wants a type and a function in each',
  },
  examples: {
    "A tool in Anthropic's form": {
      request: { tools: [{ name: 'run', input_schema: { type: 'object' } }] },
      refusal: 'tools[0]: missing field `function`',
      becomes: { tools: [{ function: { name: 'run', parameters: { type: 'object' } }, type: 'function' }] },
    },
    'A flat call, one with no type, and a freeform one': {
      request: calling({ id: 'a', ...RUN }, { id: 'b', function: RUN }, CUSTOM),
      refusal: "Missing required parameter: 'messages[0].tool_calls[0].type'.",
      becomes: calling(
        { id: 'a', function: RUN, type: 'function' },
        { id: 'b', function: RUN, type: 'function' },
        CUSTOM,
      ),
    },
  },
});
