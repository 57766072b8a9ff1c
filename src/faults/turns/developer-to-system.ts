import { anyOf, defineConstraint, replacing } from '../define';
import { ASK, developer, system } from '../support/sketch';
import { mergeSystemMessages } from './merge-system-messages';
import { isSystem } from './support/messages';
import { systemToUser } from './system-to-user';

export const developerToSystem = defineConstraint({
  id: 'developer-to-system',
  title: 'Send developer messages as system',
  description:
    "The `developer` role is OpenAI's newer name for `system`. Many servers and templates know only the old one.",
  group: 'History',
  apis: ['chat', 'responses', 'ollama'],
  find: ({ messages }, { body }) =>
    messages
      .filter((message) => message.role === 'developer' && isSystem(message, body))
      .map((message) => ({
        ...replacing('is developer', message, { ...message, role: 'system' }),
        path: [...message.path, 'role'],
      })),
  finding: {
    id: 'developer-role',
    title: 'The server does not know the developer role',
    description: 'Clients made for OpenAI send `developer` where other servers expect `system`.',
    affects: 'DeepSeek, older vLLM and Qwen templates',
    wording: anyOf(
      /(variant|value|tag|support|got)\W{1,4}developer|\bdeveloper\W{1,3}is not|role.{0,150}\bdeveloper\b|\bdeveloper\b.{0,60}role/,
      /(Unexpected|Unknown|Invalid|Unsupported|Incorrect) (message )?role(?! \W(user|tool|system|assistant))|角色|ROLE_UNSPECIFIED/,
      /(messages|input)\W+\d\S{0,200}\.role\W+(Input should|Invalid|must be|value is not)/,
      /Only .{0,60} roles are supported(?!, got (?!developer))/,
    ),
    because: 'which this server knows only as system',
    alongside: [mergeSystemMessages.rule, systemToUser.rule],
  },
  examples: {
    'A developer message': {
      prompt: [developer('Use tabs.'), ASK],
      refusal: 'messages[0].role: unknown variant `developer`, expected one of `system`, `user`, `assistant`',
      becomes: [system('Use tabs.'), ASK],
    },
  },
});
