import { formatPath } from '../../model/json';
import { ASK, developer, system } from '../../rules/requests/history/examples';
import { leadingSystem } from '../../rules/requests/merge-system-messages';
import { laterSystem } from '../../rules/requests/system-to-user';
import { andMore, defineFault, needed, refusing } from './support/fault';

export const systemMessageNotFirst = defineFault({
  id: 'system-message-not-first',
  title: 'A system message is not at the beginning',
  description:
    'The server allows one system prompt, at the start. Codex sends instructions and developer messages, and Claude Code puts system messages inside the conversation.',
  affects: 'Qwen-family templates, and Anthropic-format endpoints other than Anthropic',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  wording:
    /system (message|prompt|role)s?.{0,40}(beginning|first|start|not (supported|allowed))|(only|more than) one system|(variant|role|value)\W{1,4}system|Input should be 'user' or 'assistant'|Unexpected (message )?role|roles must alternate|messages\W+\d\S*\.role\b/i,
  find(seen) {
    const { api, body } = seen;
    const leading = leadingSystem(seen);
    const extra = api === 'anthropic' || body.instructions ? leading : leading.slice(1);
    const misplaced = [...extra, ...laterSystem(seen)];
    const [first] = misplaced;
    // A server that refuses the developer role says "role" too.
    if (!first || (api !== 'anthropic' && /variant\W+developer|\.role\b/.test(seen.said))) return null;
    if (/Unexpected (message )?role/.test(seen.said) && first.value.role === 'developer') return null;
    const allowed =
      api === 'anthropic' ? 'system text only in the system field' : 'one system prompt, at the beginning';
    return {
      path: first.path,
      message: `${formatPath(first.path)} is a ${first.value.role} message${andMore(misplaced)}, and this server takes ${allowed}.`,
      fix: [
        ...needed(seen, 'developer-to-system', 'merge-system-messages'),
        ...(laterSystem(seen).length ? [{ rule: 'system-to-user' }] : []),
      ],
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
