import { formatPath } from '../../model/json';
import { ASK, assistant, NEXT } from '../../rules/requests/history/examples';
import { defineFault, firstEdited, refusing } from './support/fault';

export const emptyList = defineFault({
  id: 'empty-list',
  title: 'A message has an empty list of calls or thoughts',
  description: 'The client wrote `[]` where the server wants the field left out.',
  affects: 'OpenAI, DeepSeek and Qwen',
  apis: ['chat'],
  wording: /empty array|\[\] is too short|empty tool_calls|tool_calls.{0,60}(empty|at least 1|minimum)/i,
  fix: [{ rule: 'drop-empty-arrays' }],
  find(seen) {
    const path = firstEdited(seen, 'drop-empty-arrays');
    return path ? { path, message: `${formatPath(path)} is an empty list, which this server wants left out.` } : null;
  },
  examples: [
    {
      title: 'No calls',
      api: 'chat',
      request: { messages: [ASK, assistant('Done', { tool_calls: [] }), NEXT] },
      reply: refusing("Invalid 'messages[1].tool_calls': empty array. Expected an array with minimum length 1."),
      finds: 'error',
    },
  ],
});
