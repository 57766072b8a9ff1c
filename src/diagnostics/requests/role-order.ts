import { formatPath } from '../../model/json';
import { historyOf, isAssistant } from '../../rules/requests/history/entries';
import { ASK, assistant, calling, NEXT, toolMessage } from '../../rules/requests/history/examples';
import { laterSystem } from '../../rules/requests/system-to-user';
import { anyOf, defineFault, firstEdited, refusing } from './support/fault';

const ENDS_WRONG = /Expected last role|assistant messages at the end|prefill|must end with a user|last message must/i;

export const roleOrder = defineFault({
  id: 'role-order',
  title: 'The roles are not in the order that the server wants',
  description: 'The server wants the user and the assistant to take turns, and the assistant to speak after a tool.',
  affects: 'Mistral, Bedrock, Gemini and strict templates',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'],
  wording: anyOf(
    /Unexpected role '(user|assistant|system)' after|(must|should) alternate|(successive|consecutive) (user|assistant)/,
    /must (start|begin) with a user|first (non-system )?message must (use|be)|function call turn comes immediately/,
    ENDS_WRONG,
  ),
  find(seen) {
    const last = historyOf(seen).at(-1);
    if (last && isAssistant(last) && ENDS_WRONG.test(seen.said)) {
      const message = `The request ends with an assistant message, at ${formatPath(last.path)}, and this server answers only a user or a tool.`;
      return { path: last.path, message };
    }
    // Later system messages become user text, which then has neighbours to join.
    const notes = /alternate|'system' after/.test(seen.said) ? laterSystem(seen) : [];
    const path = firstEdited(seen, 'alternate-roles')?.slice(0, 2) ?? notes[0]?.path;
    if (!path) return null;
    const message = `The roles do not alternate between the user and the assistant, from ${formatPath(path)} on.`;
    return { path, message, fix: [{ rule: 'alternate-roles' }] };
  },
  examples: [
    {
      title: 'A user message after a tool result',
      api: 'chat',
      request: { messages: [ASK, calling('a'), toolMessage('a'), NEXT] },
      reply: refusing("Unexpected role 'user' after role 'tool'"),
      finds: 'error',
      says: 'messages[3]',
    },
    {
      title: 'A trailing assistant message',
      api: 'chat',
      request: { messages: [ASK, assistant('First I')] },
      reply: refusing('Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant'),
      finds: 'error',
      unrepairable: true,
    },
  ],
});
