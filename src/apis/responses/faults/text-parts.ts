import { defineRequestRule } from '../../../faults/define';
import { text, user } from '../../../faults/examples/requests';
import { set } from '../../../wire/edit';
import { childrenOf } from '../../../wire/entries';
import { messagesOf } from './input';

export const responsesTextParts = defineRequestRule({
  id: 'responses-text-parts',
  title: 'Send text parts as input_text',
  description:
    'In user, system and developer messages, `text` parts become `input_text`. llama.cpp, Ollama and vLLM refuse the chat spelling.',
  group: 'History',
  apis: ['responses'],
  request: ({ body }) =>
    messagesOf(body, 'user', 'system', 'developer')
      .flatMap((message) => childrenOf(message, 'content'))
      .filter((part) => part.value.type === 'text')
      .map((part) => set([...part.path, 'type'], 'input_text')),
  examples: {
    'A user message with a chat-style part': {
      request: { input: [user([text('Run the tests')])] },
      becomes: { input: [user([{ type: 'input_text', text: 'Run the tests' }])] },
    },
  },
});
