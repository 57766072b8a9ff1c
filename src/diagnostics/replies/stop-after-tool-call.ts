import { forcesFunction } from '../../rules/replies/finish-with-tool-calls';
import { isHalfWritten } from '../../rules/replies/support/argument-text';
import { callChunk, chatCall, chunk, completion } from '../../rules/replies/support/example-parts';
import type { Check } from '../check';
import { chatFaults } from './support/chat-faults';
import { answerOf, atBlock, quoted, requestOf } from './support/subject';

const FIX = { rule: 'finish-with-tool-calls' };
const call = callChunk(0, 'a', 'read', '{}');

export const stopAfterToolCall: Check = {
  id: 'stop-after-tool-call',
  title: 'The wrong finish reason after a call',
  description: 'A reply with calls must finish with tool_calls, once.',
  affects: 'Agent loops that go by the finish reason end without running the tool, or run it twice.',
  apis: ['chat'],
  run(subject) {
    const choices = forcesFunction(requestOf(subject)) ? [] : (answerOf(subject)?.reply.choices ?? []);
    const stops = choices.flatMap(({ blocks, finishReason }) => {
      const calls = blocks
        .filter((block) => block.kind === 'tool_call')
        .filter((b) => b.sources.includes('tool_calls'));
      const [first] = calls;
      if (finishReason !== 'stop' || !first || calls.some((each) => !each.name || isHalfWritten(each.arguments)))
        return [];
      const message = `The reply calls ${quoted(first.name)}, but its finish reason is \`stop\` and not \`tool_calls\`.`;
      return [{ severity: 'warning' as const, message, place: atBlock(first), fix: [FIX] }];
    });
    const repeats = chatFaults(subject).reports(
      { 'finish-repeated': ['info', () => 'The finish reason after a call is sent again.'] },
      FIX,
    );
    return [...stops, ...repeats];
  },
  examples: [
    { title: 'A stream', api: 'chat', reply: { events: [call, chunk({}, 'stop')] }, finds: 'warning' },
    {
      title: 'Sent twice',
      api: 'chat',
      reply: { events: [call, chunk({}, 'tool_calls'), chunk({}, 'tool_calls')] },
      finds: 'info',
    },
    {
      title: 'A forced function',
      api: 'chat',
      request: { tool_choice: { type: 'function', function: { name: 'read' } } },
      reply: { body: completion({ tool_calls: [chatCall('a', 'read', '{}')] }) },
      finds: null,
    },
  ],
};
