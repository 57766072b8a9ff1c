import { formatPath } from '../../model/json';
import { historyOf } from '../../rules/requests/history/entries';
import { ASK, assistant, NEXT, text, toolResult, toolUse, user } from '../../rules/requests/history/examples';
import { anyOf, defineFault, firstEdited, refusing } from './support/fault';

const BESIDE_CALLS = { rule: 'drop-empty-content', options: { besideCalls: true } };

export const emptyContent = defineFault({
  id: 'empty-content',
  title: 'A message or a text block is blank',
  description: 'An interrupted or tool-only turn left text in the history that is empty or only white space.',
  affects: 'Anthropic, Bedrock, Gemini, Mistral and Kimi',
  apis: ['anthropic', 'chat', 'bedrock', 'gemini'],
  wording: anyOf(
    /must (be|have|contain) non-(empty|whitespace)|(must not|cannot|can't) be (empty|blank)|at least (1|one) (character|parts? )/,
    /(text|content) field.{0,120}is (blank|empty)|content is empty|empty (text|message|content)/,
    /content type: <nil>|content'? or '?tool_calls|must have a text parameter|oneof field 'data'|text\.text: Field required/,
  ),
  unprompted: true,
  find(seen) {
    // Blank text is legal in Chat Completions itself, and Gemini writes it.
    if (!seen.said && (seen.api === 'chat' || seen.api === 'gemini')) return null;
    const emptyBesideCall =
      seen.api === 'chat' &&
      historyOf(seen).some(({ value }) => value.content === '' && (value.tool_calls || value.role === 'tool'));
    const choice = emptyBesideCall ? BESIDE_CALLS : { rule: BESIDE_CALLS.rule };
    const path = firstEdited(seen, choice);
    // Joining lone reasoning to the message after it is the better repair.
    const isLone = seen.api === 'chat' && firstEdited(seen, 'attach-lone-reasoning')?.[1] === path?.[1];
    return path && !isLone
      ? { path, message: `${formatPath(path)} is empty or only white space.`, fix: [choice] }
      : null;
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
