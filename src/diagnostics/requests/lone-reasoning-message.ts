import { formatPath } from '../../model/json';
import { isLoneReasoning } from '../../rules/requests/attach-lone-reasoning';
import { historyOf } from '../../rules/requests/history/entries';
import { ASK, calling, toolMessage } from '../../rules/requests/history/examples';
import { defineFault, refusing } from './support/fault';

export const loneReasoningMessage = defineFault({
  id: 'lone-reasoning-message',
  title: 'An assistant message has only reasoning',
  description: 'The client split one reply into a message with the reasoning and another with the text or the call.',
  affects: 'llama.cpp, DeepSeek and Kimi',
  apis: ['chat'],
  wording:
    /content'? or '?tool_calls|must not be empty|content type: <nil>|2 or more assistant messages|(successive|consecutive).{0,20}assistant/i,
  unprompted: true,
  find(seen) {
    const history = historyOf(seen);
    const lone = history.find((message, at) => isLoneReasoning(message) && history[at + 1]?.value.role === 'assistant');
    if (!lone) return null;
    const message = `${formatPath(lone.path)} has reasoning and nothing else, which belongs on the message after it.`;
    return { path: lone.path, message, fix: [{ rule: 'attach-lone-reasoning' }] };
  },
  examples: [
    {
      title: 'Reasoning apart from its call',
      api: 'chat',
      request: {
        messages: [ASK, { role: 'assistant', reasoning_content: 'Use npm.' }, calling('a'), toolMessage('a')],
      },
      reply: refusing("Assistant message must contain either 'content' or 'tool_calls'!", 500),
      finds: 'error',
    },
  ],
});
