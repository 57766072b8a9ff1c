import { formatPath } from '../../model/json';
import { ASK, calling, toolMessage } from '../../rules/requests/history/examples';
import { defineFault, firstEdited, refusing } from './support/fault';

const FOLD = { rule: 'attach-lone-reasoning', options: { foldContent: true } };

export const contentBesideReasoning = defineFault({
  id: 'content-beside-reasoning',
  title: 'A tool call has both content and reasoning',
  description: "The model's template has one place for what comes before a call, and raises an error when given two.",
  affects: 'gpt-oss templates',
  apis: ['chat'],
  wording: /both content and (thinking|reasoning)/i,
  fix: [FOLD],
  find(seen) {
    const path = firstEdited(seen, FOLD)?.slice(0, 2);
    return path
      ? {
          path,
          message: `${formatPath(path)} has content and reasoning beside a tool call, and the template takes only one.`,
        }
      : null;
  },
  examples: [
    {
      title: 'Words before a call',
      api: 'chat',
      request: {
        messages: [ASK, calling('a', { content: 'Running.', reasoning_content: 'Use npm.' }), toolMessage('a')],
      },
      reply: refusing('Cannot pass both content and thinking in an assistant message with tool calls!', 500),
      finds: 'error',
    },
  ],
});
