import { formatPath } from '../../model/json';
import { ASK, developer } from '../../rules/requests/history/examples';
import { anyOf, defineFault, firstEdited, needed, refusing } from './support/fault';

export const developerRole = defineFault({
  id: 'developer-role',
  title: 'The server does not know the developer role',
  description: 'Clients made for OpenAI send `developer` where other servers expect `system`.',
  affects: 'DeepSeek, older vLLM and Qwen templates',
  apis: ['chat', 'responses', 'ollama'],
  wording: anyOf(
    /(variant|value|tag|support|got)\W{1,4}developer|\bdeveloper\W{1,3}is not|role.{0,150}\bdeveloper\b|\bdeveloper\b.{0,60}role/,
    /(Unexpected|Unknown|Invalid|Unsupported|Incorrect) (message )?role(?! \W(user|tool|system|assistant))|角色/,
    /(messages|input)\W+\d\S{0,200}\.role\W+(Input should|Invalid|must be|value is not)/,
  ),
  find(seen) {
    const path = firstEdited(seen, 'developer-to-system');
    if (!path) return null;
    const message = `${formatPath(path)} is developer, which this server knows only as system.`;
    return { path, message, fix: needed(seen, 'developer-to-system', 'merge-system-messages', 'system-to-user') };
  },
  examples: [
    {
      title: 'DeepSeek',
      api: 'chat',
      request: { messages: [developer('Use tabs.'), ASK] },
      reply: refusing('messages[0].role: unknown variant `developer`, expected one of `system`, `user`, `assistant`'),
      finds: 'error',
    },
    {
      title: 'A validator that only echoes the role',
      api: 'responses',
      request: { input: [developer('Use tabs.'), ASK] },
      reply: refusing(
        "[{'loc': ('body', 'input', 'str'), 'msg': 'Input should be a valid string', 'input': [{'role': 'developer'}]}]",
      ),
      finds: null,
    },
    { title: 'A server that knows it', api: 'chat', request: { messages: [developer('Use tabs.'), ASK] }, finds: null },
  ],
});
