import { anyOf, defineRequestRule } from '../../../faults/define';
import { asArray, asObject } from '../../../model/json';
import { set } from '../../../wire/edit';
import { listOf } from '../../../wire/entries';

/** What a template says when it joins, trims or tests content as a string. */
export const TEMPLATE_WANTS_STRING = anyOf(
  /concatenate (str \(not \W+list|list \(not \W+str)|'list object' has no attribute|Invalid (user|system) message\b/,
  /hint: '(startswith|endswith|split|[lr]?strip|replace)'|between (String and Array|Array and String)|filter '?trim'? for type Array/,
  /type must be string, but is array/,
);

export const WANTS_STRING = anyOf(
  /content\W* (must|should) be (a )?string|expected (a )?string, (got|received) (list|array)|sequence, expected a string/,
  /(content\S{0,99}: |^|")Input should be a valid string|unmarshal array into .{0,80}content of type string/,
  TEMPLATE_WANTS_STRING,
);

const said = (...texts: string[]) => texts.map((text) => ({ type: 'text', text }));
const PICTURED = { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:,' } }] };

export const joinTextParts = defineRequestRule({
  id: 'join-text-parts',
  title: 'Send text content as a string',
  description:
    'Content that is a list of text parts becomes one string, which is all that some text-only servers and templates take.',
  group: 'History',
  apis: ['chat'],
  request: ({ body }) =>
    listOf(body, 'messages').flatMap(({ path, value: { content } }) => {
      const parts = asArray(content).map(asObject);
      if (!Array.isArray(content) || parts.some(({ type }) => type !== 'text')) return [];
      return [set([...path, 'content'], parts.flatMap(({ text }) => text || []).join('\n\n'))];
    }),
  what: 'is a list of text parts',
  finding: {
    id: 'text-parts-refused',
    title: 'The server takes content only as a string',
    description: 'The client writes text as a list of parts, which OpenAI allows in every role.',
    affects: 'Text-only models on Groq, DeepSeek and smaller servers',
    wording: WANTS_STRING,
    // A validator that takes either form says this too, when one of the parts is at fault.
    options: ({ said }) => (/content\.list/.test(said) ? null : {}),
    because: 'and this server wants a string',
  },
  examples: {
    'A message in two parts, and one with an image': {
      request: { messages: [{ role: 'user', content: said('3 passed', '1 failed') }, PICTURED] },
      refusal: 'messages[0].content must be a string',
      becomes: { messages: [{ role: 'user', content: '3 passed\n\n1 failed' }, PICTURED] },
    },
  },
});
