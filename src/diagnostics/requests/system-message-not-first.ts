import type { RuleChoice } from '../../model/finding';
import { formatPath } from '../../model/json';
import { ASK, developer, system } from '../../rules/requests/history/examples';
import { leadingSystem } from '../../rules/requests/merge-system-messages';
import { laterSystem } from '../../rules/requests/system-to-user';
import { andMore, anyOf, defineFault, needed, refusing, type Seen } from './support/fault';

const NO_SYSTEM_ROLE =
  /system (message|prompt|role)s? (is |are )?not (supported|allowed)|not support (the )?\W?system\b|Developer instruction is not enabled|Instructions are required/i;

function repairs(seen: Seen, noRole: boolean): RuleChoice[] {
  if (noRole && seen.api !== 'responses') return [{ rule: 'system-to-user', options: { which: 'all' } }];
  const merge = { rule: 'merge-system-messages', ...(noRole && { options: { lone: true } }) };
  const opening = needed(seen, ...(noRole ? [] : ['developer-to-system']), merge);
  return laterSystem(seen).length ? [...opening, { rule: 'system-to-user' }] : opening;
}

export const systemMessageNotFirst = defineFault({
  id: 'system-message-not-first',
  title: 'A system message is not at the beginning',
  description:
    'The server allows one system prompt, at the start. Codex sends instructions and developer messages, and Claude Code puts system messages inside the conversation.',
  affects: 'Qwen-family templates, and Anthropic-format endpoints other than Anthropic',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  wording: anyOf(
    /system (message|prompt|role)s?.{0,40}(beginning|first|start)|(only|more than) one system|multiple system/,
    /(variant|role|value|tag)\W{1,4}system|Input should be 'user' or 'assistant'|Unexpected (message )?role/,
    /roles must alternate|messages\W+\d\S{0,200}\.role\b|role.{0,60}\buser\b.{0,10}\bassistant\b/,
    NO_SYSTEM_ROLE,
  ),
  find(seen) {
    const { api, body, said } = seen;
    const leading = leadingSystem(seen);
    const noRole = api !== 'anthropic' && NO_SYSTEM_ROLE.test(said);
    const extra = api === 'anthropic' || body.instructions || noRole ? leading : leading.slice(1);
    const misplaced = [...extra, ...laterSystem(seen)];
    const [first] = misplaced;
    if (!first) return null;
    // A server that refuses the developer role says "role" too.
    if (api !== 'anthropic' && !noRole && /\bdeveloper\b|\.role\b/.test(said)) return null;
    if (/Unexpected (message )?role(?! \Wsystem)/.test(said) && first.value.role === 'developer') return null;
    const field = api === 'anthropic' ? 'system' : noRole && api === 'responses' && 'instructions';
    const allowed = field
      ? `system text only in the ${field} field`
      : noRole
        ? 'none'
        : 'one system prompt, at the beginning';
    return {
      path: first.path,
      message: `${formatPath(first.path)} is a ${first.value.role} message${andMore(misplaced)}, and this server takes ${allowed}.`,
      fix: repairs(seen, noRole),
    };
  },
  examples: [
    {
      title: "Codex's instructions and developer messages",
      api: 'responses',
      request: { instructions: 'You write code.', input: [developer('Use tabs.'), ASK, developer('Be quick.')] },
      reply: refusing('Jinja Exception: System message must be at the beginning.'),
      finds: 'error',
      says: 'input[0] is a developer message (and 1 more)',
    },
    {
      title: 'The system role in Anthropic Messages',
      api: 'anthropic',
      request: { messages: [ASK, system('The sandbox is off.')] },
      reply: refusing('messages[1].role: unknown variant `system`, expected `user` or `assistant`'),
      finds: 'error',
    },
    {
      title: 'A server that allows it',
      api: 'chat',
      request: { messages: [ASK, system('The sandbox is off.')] },
      finds: null,
    },
  ],
});
