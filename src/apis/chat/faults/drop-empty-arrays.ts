import { defineRequestRule } from '../../../faults/define';
import { editPayloads } from '../../../faults/streams/support/payloads';
import { asObject, type JsonObject } from '../../../model/json';
import { type Edit, remove } from '../../../wire/edit';
import { type Entry, listOf } from '../../../wire/entries';
import { TENSORZERO_FIELDS } from '../thoughts';

const LISTS = ['tool_calls', 'thinking_blocks', ...TENSORZERO_FIELDS];

function dropEmpty({ path, value }: Pick<Entry, 'path' | 'value'>): Edit[] {
  const empty = LISTS.filter((field) => Array.isArray(value[field]) && value[field].length === 0);
  return empty.map((field) => remove([...path, field]));
}

const dropInChoices = (json: JsonObject): Edit[] =>
  listOf(json, 'choices').flatMap(({ path, value }) =>
    ['delta', 'message'].flatMap((key) => dropEmpty({ path: [...path, key], value: asObject(value[key]) })),
  );

const DONE = { role: 'assistant', content: 'Done' };

export const dropEmptyArrays = defineRequestRule({
  id: 'drop-empty-arrays',
  title: 'Omit empty lists',
  description:
    'Omits an empty `tool_calls` or thought list, in requests and in replies. OpenAI and DeepSeek refuse one, and some clients take one for the start of a call.',
  group: 'History',
  apis: ['chat'],
  request: ({ body }) => listOf(body, 'messages').flatMap(dropEmpty),
  reply: () => editPayloads(dropInChoices),
  what: 'is an empty list',
  finding: {
    id: 'empty-list',
    title: 'A message has an empty list of calls or thoughts',
    description: 'The client wrote `[]` where the server wants the field left out.',
    affects: 'OpenAI, DeepSeek, Qwen and templates of Llama 3',
    wording:
      /empty array|\[\] is too short|empty tool_calls|tool_calls.{0,60}(empty|at least 1|minimum)|single tool.?calls/i,
    because: 'which this server wants left out',
  },
  examples: {
    'In the history and in a whole reply': {
      request: { messages: [{ ...DONE, tool_calls: [] }] },
      reply: { body: { choices: [{ index: 0, message: { ...DONE, tensorzero_extra_content: [] } }] } },
      refusal: "Invalid 'messages[0].tool_calls': empty array. Expected an array with minimum length 1.",
      becomes: { messages: [DONE] },
      replyBecomes: { body: { choices: [{ index: 0, message: DONE }] } },
    },
    'In a stream': {
      reply: { events: [{ choices: [{ index: 0, delta: { content: 'Clean', tool_calls: [] } }] }] },
      replyBecomes: { events: [{ choices: [{ index: 0, delta: { content: 'Clean' } }] }] },
    },
  },
});
