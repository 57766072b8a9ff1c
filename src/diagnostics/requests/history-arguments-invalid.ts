import { formatPath } from '../../model/json';
import { ASK, callItem, chatCall, outputItem, toolMessage } from '../../rules/requests/history/examples';
import { badArguments } from '../../rules/requests/repair-history-arguments';
import { andMore, defineFault, refusing } from './support/fault';

export const historyArgumentsInvalid = defineFault({
  id: 'history-arguments-invalid',
  title: 'A past call has arguments that are not JSON',
  description:
    'A call that was cut off or had empty arguments is replayed on every turn, and the server parses it each time.',
  affects: 'llama.cpp, Ollama, vLLM and SGLang',
  apis: ['chat', 'responses'],
  wording:
    /arguments|Unterminated string|unexpected end of|(?<!at )line \d+ column \d+|expected value at line|EOF while parsing|zero-length|invalid character|tool_use\.input|item pairs from a mapping|no attribute 'items'|Invalid .?escape|Cannot determine type of 'item'/i,
  unprompted: true,
  fix: [{ rule: 'repair-history-arguments' }],
  find(seen) {
    const all = badArguments(seen);
    const [first] = all;
    if (!first) return null;
    const message = `The arguments of the earlier call to ${first.call.name}, at ${formatPath(first.call.path)}, are ${first.flaw}${andMore(all)}.`;
    return { path: first.call.path, message };
  },
  examples: [
    {
      title: 'A call that was cut off',
      api: 'responses',
      request: { input: [ASK, callItem('a', { arguments: '{"script":"te' }), outputItem('a')] },
      reply: refusing('Failed to parse tool call arguments as JSON: missing closing quote', 500),
      finds: 'error',
      says: 'not a JSON object',
    },
    {
      title: 'Empty arguments',
      api: 'chat',
      request: { messages: [ASK, { role: 'assistant', tool_calls: [chatCall('a', '')] }, toolMessage('a')] },
      reply: refusing('Expecting value: line 1 column 1 (char 0)'),
      finds: 'error',
      says: 'are empty',
    },
  ],
});
