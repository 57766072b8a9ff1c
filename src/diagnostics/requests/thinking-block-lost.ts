import { formatPath } from '../../model/json';
import { unthinkingOpener } from '../../rules/requests/disable-lost-thinking';
import { historyOf, isAssistant } from '../../rules/requests/history/entries';
import { ASK, assistant, thinking, toolResult, toolUse, user } from '../../rules/requests/history/examples';
import { defineFault, needed, RESTORE, refusing } from './support/fault';

export const thinkingBlockLost = defineFault({
  id: 'thinking-block-lost',
  title: 'Thinking in a tool loop was dropped or edited',
  description: 'Inside a tool loop, Claude wants its thinking blocks back first, in order and unchanged.',
  affects: 'Anthropic, also through LiteLLM',
  apis: ['anthropic', 'chat', 'bedrock'],
  wording:
    /Expected `?thinking`? or `?redacted_thinking|must start with a thinking block|first block must be `?thinking|thinking`? blocks.{0,60}cannot be modified/i,
  find(seen) {
    const opener = unthinkingOpener(seen);
    const turn = opener ?? historyOf(seen).findLast(isAssistant);
    if (!turn) return null;
    const flaw = opener
      ? 'does not begin with its thinking block'
      : 'does not have its thinking blocks as the server sent them';
    const message = `The assistant message at ${formatPath(turn.path)} ${flaw}.`;
    return { path: turn.path, message, fix: [RESTORE, ...needed(seen, 'disable-lost-thinking')] };
  },
  examples: [
    {
      title: 'A call without its thinking',
      api: 'anthropic',
      request: {
        thinking: { type: 'enabled', budget_tokens: 2000 },
        messages: [ASK, assistant([toolUse('a')]), user([toolResult('a')])],
      },
      reply: refusing('messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.'),
      finds: 'error',
      says: 'does not begin with its thinking block',
    },
    {
      title: 'Thinking that the client shortened',
      api: 'anthropic',
      previous: {
        request: { messages: [ASK] },
        reply: { body: { type: 'message', content: [{ ...thinking('c2ln'), thinking: 'Use npm.\n' }, toolUse('a')] } },
      },
      request: { messages: [ASK, assistant([thinking('c2ln'), toolUse('a')]), user([toolResult('a')])] },
      reply: refusing('`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.'),
      finds: 'error',
    },
  ],
});
