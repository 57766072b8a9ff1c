import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../../model/json';
import { remove } from '../../wire/edit';
import { type Entry, listOf } from '../../wire/entries';
import { anyOf, defineRequestRule } from '../define';

const FIELDS = ['tool_choice', 'parallel_tool_calls', 'tools', 'toolConfig'];

/** Gemini lists its functions inside one tool. */
const isHollow = ({ value }: Entry): boolean => isDeepStrictEqual(Object.values(value), [[]]);

const messages = [{ role: 'user', content: 'Sum up the conversation' }];

export const dropUnusedToolSettings = defineRequestRule({
  id: 'drop-unused-tool-settings',
  title: 'Omit tool settings when there are no tools',
  description: 'In a request that declares no tools, omits the empty list, `tool_choice` and `parallel_tool_calls`.',
  group: 'Request fields',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  request({ body }) {
    // Kimi and Codex also declare tools inside the history.
    const holders = [body, ...['messages', 'input'].flatMap((field) => listOf(body, field).map(({ value }) => value))];
    const hasTools = isObject(body.tools) || holders.some((holder) => !listOf(holder, 'tools').every(isHollow));
    if (hasTools || body.prompt || body.mcp_servers) return [];
    return FIELDS.filter((field) => field in body).map((field) => remove([field]));
  },
  what: 'is set, though the list of tools is empty or missing',
  finding: {
    id: 'tool-settings-without-tools',
    title: 'The request has tool settings and no tools',
    description:
      'Agents take the tools away for a summary or a title, and leave an empty list or a tool choice behind.',
    affects: 'OpenAI, vLLM, xAI and Qwen',
    wording: anyOf(
      /\btools\W{1,4}(must not be an empty|empty array|.{0,30}at least (1|one))|\[\] is too short - 'tools'/,
      /(tool_choice|parallel_tool_calls).{0,80}(when .{0,12}tools|no tools|without .{0,12}tools|tools\W{1,3}must be (set|specified))/,
    ),
    because: 'which this server refuses',
  },
  examples: {
    'A request for a summary': {
      api: 'chat',
      request: { messages, tools: [], tool_choice: 'none' },
      refusal: '`tools` must not be an empty array. Either provide at least one tool or omit the field entirely.',
      becomes: { messages },
    },
    'One tool without its list': { api: 'gemini', request: { tools: { functionDeclarations: [{ name: 'read' }] } } },
  },
});
