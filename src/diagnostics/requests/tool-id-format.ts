import { formatPath } from '../../model/json';
import { type IdFormat, misfits } from '../../rules/requests/hash-tool-ids';
import { ASK, assistant, calling, toolMessage, toolResult, toolUse, user } from '../../rules/requests/history/examples';
import { anyOf, defineFault, refusing } from './support/fault';

const FORMATS: [IdFormat, RegExp, string][] = [
  ['mistral', /length (of )?9\b/, 'nine letters and digits'],
  ['anthropic', /(tool_use\.id|tool_use_id|toolUseId).{0,80}(pattern|at most|length)/, 'letters, digits, _ and -'],
  [
    'openai',
    /(call_id|tool_calls\W+\d+\W+id)'?: (string too long|empty string|String should have at)/,
    'one to forty characters',
  ],
];

export const toolIdFormat = defineFault({
  id: 'tool-id-format',
  title: 'A tool call id has a form that the server refuses',
  description: 'The history holds ids that another provider, or the client itself, made.',
  affects: 'Mistral and its templates, Anthropic and OpenAI',
  apis: ['chat', 'responses', 'anthropic', 'bedrock'],
  wording: anyOf(...FORMATS.map(([, wording]) => wording)),
  find(seen) {
    const [format, , wanted] = FORMATS.find(([, wording]) => wording.test(seen.said)) ?? [];
    const [first] = format ? misfits(seen, format) : [];
    if (!first) return null;
    return {
      path: first.idPath,
      message: `The id "${first.id}" at ${formatPath(first.idPath)} is not made of ${wanted}, as this server requires.`,
      fix: [{ rule: 'hash-tool-ids', options: { format } }],
    };
  },
  examples: [
    {
      title: 'Mistral',
      api: 'chat',
      request: { messages: [ASK, calling('call_7'), toolMessage('call_7')] },
      reply: refusing('Tool call id was call_7 but must be a-z, A-Z, 0-9, with a length of 9.'),
      finds: 'error',
      says: 'nine letters and digits',
    },
    {
      title: 'Anthropic',
      api: 'anthropic',
      request: { messages: [ASK, assistant([toolUse('run:0')]), user([toolResult('run:0')])] },
      reply: refusing("messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"),
      finds: 'error',
    },
  ],
});
