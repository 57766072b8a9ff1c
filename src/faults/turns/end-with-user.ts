import { defineConstraint } from '../define';
import { ASK, assistant, user } from '../support/sketch';
import { isSystem, sentAt } from './support/messages';

export const endWithUser = defineConstraint({
  id: 'end-with-user',
  title: 'End the history with the user',
  description:
    'Many servers cannot go on from the assistant\'s own words. This adds "Continue." from the user. A message that asks to be continued, with `prefix` or `partial`, is left alone.',
  group: 'History',
  loses: "The model answers anew, and does not complete the assistant's last message",
  find({ messages }, { body }) {
    const last = messages.findLast((message) => !isSystem(message, body));
    if (last?.role !== 'assistant') return [];
    const { prefix, partial } = sentAt(body, last);
    // A call waits for its result, and not for the user.
    if (prefix || partial || last.parts.at(-1)?.kind === 'tool_call') return [];
    return [{ path: last.path, what: 'is the last message, and is from the assistant' }];
  },
  repair: (prompt) => ({ ...prompt, messages: [...prompt.messages, user('Continue.')] }),
  examples: {
    'A history that ends on the assistant': {
      prompt: [ASK, assistant('There is one file.')],
      becomes: [ASK, assistant('There is one file.'), user('Continue.')],
    },
    "Mistral's prefix": {
      api: 'chat',
      request: { messages: [{ role: 'assistant', content: 'There is', prefix: true }] },
    },
  },
});
