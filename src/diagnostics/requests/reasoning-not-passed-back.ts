import { formatPath } from '../../model/json';
import { turnsWithoutReasoning } from '../../rules/requests/fill-missing-reasoning';
import { ASK, callItem, calling, outputItem, toolMessage } from '../../rules/requests/history/examples';
import { andMore, defineFault, needed, RESTORE, refusing } from './support/fault';

const refusal = refusing('The `reasoning_content` in the thinking mode must be passed back to the API.');

export const reasoningNotPassedBack = defineFault({
  id: 'reasoning-not-passed-back',
  title: 'The server wants its reasoning back',
  description: 'The client left the reasoning out of an earlier assistant turn, or sent it under another name.',
  affects: 'DeepSeek and Kimi in thinking mode',
  apis: ['chat', 'anthropic', 'responses'],
  wording: /must be passed back|reasoning_content\W{0,3}(field )?is (missing|required)|Missing `?reasoning_content/i,
  find(seen) {
    const turns = turnsWithoutReasoning(seen);
    const turn = turns.find(({ value }) => value.tool_calls) ?? turns[0];
    if (!turn) return null;
    return {
      path: turn.path,
      message: `The assistant turn at ${formatPath(turn.path)} came back without its reasoning${andMore(turns)}, which this server requires.`,
      fix: [
        RESTORE,
        ...needed(seen, { rule: 'rename-history-reasoning', options: { to: 'reasoning_content' } }),
        { rule: 'fill-missing-reasoning' },
      ],
    };
  },
  examples: [
    {
      title: 'A call without its reasoning',
      api: 'chat',
      request: { messages: [ASK, calling('a'), toolMessage('a')] },
      reply: refusal,
      finds: 'error',
      says: 'messages[1]',
    },
    {
      title: 'In Responses',
      api: 'responses',
      request: { input: [ASK, callItem('a'), outputItem('a')] },
      reply: refusing('The `reasoning_text` in the thinking mode must be passed back to the API.'),
      finds: 'error',
    },
    {
      title: 'A server that does not ask',
      api: 'chat',
      request: { messages: [ASK, calling('a'), toolMessage('a')] },
      finds: null,
    },
  ],
});
