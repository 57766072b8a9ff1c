import { formatPath } from '../../model/json';
import { historyOf } from '../../rules/requests/history/entries';
import { ASK, assistant, NEXT, text, toolResult, toolUse, user } from '../../rules/requests/history/examples';
import { defineFault, firstEdited, refusing } from './support/fault';

const BESIDE_CALLS = { rule: 'drop-empty-content', options: { besideCalls: true } };

export const emptyContent = defineFault({
  id: 'empty-content',
  title: 'A message or a text block is blank',
  description: 'An interrupted or tool-only turn left text in the history that is empty or only white space.',
  affects: 'Anthropic, Bedrock and Kimi',
  apis: ['anthropic', 'chat', 'bedrock'],
  wording:
    /must (be|have|contain) non-(empty|whitespace)|(must not|cannot) be empty|(text|content) field.{0,120}is (blank|empty)|content is empty|content type: <nil>|content'? or '?tool_calls/i,
  unprompted: true,
  find(seen) {
    // Blank text is legal in Chat Completions itself.
    if (!seen.said && seen.api === 'chat') return null;
    const emptyBesideCall =
      seen.api === 'chat' && historyOf(seen).some(({ value }) => value.content === '' && value.tool_calls);
    const choice = emptyBesideCall ? BESIDE_CALLS : { rule: BESIDE_CALLS.rule };
    const path = firstEdited(seen, choice);
    return path ? { path, message: `${formatPath(path)} is empty or only white space.`, fix: [choice] } : null;
  },
  examples: [
    {
      title: 'A blank block before a call',
      api: 'anthropic',
      request: { messages: [ASK, assistant([text(' '), toolUse('a')]), user([toolResult('a')])] },
      reply: refusing('messages: text content blocks must contain non-whitespace text'),
      finds: 'error',
      says: 'messages[1].content[0]',
    },
    {
      title: 'Kimi',
      api: 'chat',
      request: { messages: [ASK, assistant(''), NEXT] },
      reply: refusing("the message at position 1 with role 'assistant' must not be empty"),
      finds: 'error',
    },
    {
      title: 'An empty start of the answer',
      api: 'anthropic',
      request: { messages: [ASK, assistant('')] },
      finds: null,
    },
  ],
});
