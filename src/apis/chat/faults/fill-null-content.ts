import { anyOf, defineRequestRule } from '../../../faults/define';
import { set } from '../../../wire/edit';
import { listOf } from '../../../wire/entries';

const calling = { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'run', arguments: '{}' } }] };

export const fillNullContent = defineRequestRule({
  id: 'fill-null-content',
  title: 'Send missing content as an empty string',
  description:
    'A message that only calls tools has no content. This gives it "", for a template that takes content for a string.',
  group: 'History',
  apis: ['chat'],
  request: ({ body }) =>
    listOf(body, 'messages')
      .filter(({ value: { role, content } }) => (role === 'assistant' || role === 'tool') && (content ?? null) === null)
      .map(({ path }) => set([...path, 'content'], '')),
  what: 'has no content',
  finding: {
    id: 'null-content-refused',
    title: 'The server needs content in every message',
    description: 'OpenAI allows null beside tool calls, and many templates join or search it as a string.',
    affects: 'Templates of Qwen 3 and DeepSeek R1, and strict validators',
    wording: anyOf(
      /concatenate str \(not \W+NoneType|'None(Type)?'( object)? (is not|has no)|type 'NoneType' is not iterable/,
      /operation on (null|undefined) values|content\W{1,4}(field )?(is required|required|must not be null|cannot be null|is a required)/,
      /missing field `content`|invalid type: null, expected a string|content type: <nil>|'dict object' has no attribute 'content'/,
    ),
    because: 'and this server wants a string there',
  },
  examples: {
    'A call with no words': {
      request: { messages: [{ ...calling, content: null }] },
      refusal: 'can only concatenate str (not "NoneType") to str',
      becomes: { messages: [{ ...calling, content: '' }] },
    },
  },
});
