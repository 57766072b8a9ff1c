import { defineRequestRule } from '../../../faults/define';
import { isObject, type JsonObject } from '../../../model/json';
import { copy, type Edit, remove, set } from '../../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../../wire/entries';

function editsFor({ path, value }: Entry): Edit[] {
  if ((value.type ?? 'function') !== 'function') return [];
  const typed = value.type ? [] : [set([...path, 'type'], 'function')];
  if (isObject(value.function)) return typed;
  if (typeof value.name !== 'string') return [];
  const members = ['name', 'arguments'].filter((key) => key in value);
  return [
    set([...path, 'function'], Object.fromEntries(members.map((key) => [key, copy([...path, key])]))),
    ...members.map((key) => remove([...path, key])),
    ...typed,
  ];
}

const RUN = { name: 'run', arguments: '{}' };
const CUSTOM = { id: 'c', type: 'custom', custom: { name: 'patch', input: 'x' } };
const calling = (...calls: JsonObject[]): JsonObject => ({ messages: [{ role: 'assistant', tool_calls: calls }] });

export const nestHistoryCalls = defineRequestRule({
  id: 'nest-history-calls',
  title: 'Give past calls their type and their function',
  description:
    'A call in the history that has no `type` gets one, and a `name` and `arguments` beside its id move into `function`.',
  group: 'History',
  apis: ['chat'],
  request: ({ body }) =>
    listOf(body, 'messages')
      .flatMap((message) => childrenOf(message, 'tool_calls'))
      .flatMap(editsFor),
  what: 'is not a complete call',
  finding: {
    id: 'history-call-incomplete',
    title: 'A past call lacks its type or its function',
    description: 'The client rebuilt the call from its own records, and not in the form in which it came.',
    affects: 'Servers that validate the history, on every later turn',
    wording:
      /missing field `(type|function)`|tool_calls\W+\d+\W+(type|function)\W*(is )?(\W|$|missing|required|Field required)|Missing tool call (type|function)/i,
    because: 'and this server wants a type and a function in each',
  },
  examples: {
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
