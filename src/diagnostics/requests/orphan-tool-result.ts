import { formatPath } from '../../model/json';
import { NEXT, outputItem, toolMessage } from '../../rules/requests/history/examples';
import { orphansOf } from '../../rules/requests/orphan-results-to-text';
import { andMore, anyOf, defineFault, refusing } from './support/fault';
import { NO_CALL } from './support/pairing';

export const orphanToolResult = defineFault({
  id: 'orphan-tool-result',
  title: 'A tool result has no call before it',
  description: 'The history was cut between a call and its result, or holds the same result twice.',
  affects: 'Anthropic, OpenAI and most hosted APIs',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'],
  wording: anyOf(NO_CALL, /number of function/),
  unprompted: true,
  fix: [{ rule: 'orphan-results-to-text' }],
  find(seen) {
    const orphans = orphansOf(seen);
    const [first] = orphans;
    if (!first) return null;
    const message = `The tool result at ${formatPath(first.path)} answers ${first.id ?? first.name ?? 'a call'}, but no call before it waits for that${andMore(orphans)}.`;
    return { path: first.path, message };
  },
  examples: [
    {
      title: 'A history cut after the call',
      api: 'chat',
      request: { messages: [toolMessage('a'), NEXT] },
      reply: refusing("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"),
      finds: 'error',
      says: 'messages[0] answers a',
    },
    {
      title: 'The server holds the call',
      api: 'responses',
      request: { previous_response_id: 'resp_a', input: [outputItem('a')] },
      finds: null,
    },
  ],
});
