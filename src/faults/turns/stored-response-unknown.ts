import { defineRequestCheck } from '../define';
import { identifyServer } from '../identify-server';
import { NEXT } from '../support/sketch';

export const storedResponseUnknown = defineRequestCheck({
  id: 'stored-response-unknown',
  title: 'The server does not hold the previous response',
  description:
    'The client sends only the new items and `previous_response_id`, but the server keeps no responses. Set the client to send the whole history, usually with `store: false`.',
  affects: 'llama.cpp and vLLM, which refuse, and Ollama, which answers without the history',
  apis: ['responses'],
  // A server that refuses it beside another field does hold responses.
  wording: /^(?!.*(together|both|combin)).*previous.response|Response with id .{1,200} not found/im,
  unprompted: true,
  find({ prompt, said, subject }) {
    if (!prompt.previousResponseId) return null;
    const lost = !said && identifyServer(subject)?.profile === 'ollama';
    if (!said && !lost) return null;
    const effect = lost
      ? 'Ollama ignores it and answers without the history'
      : 'this server does not hold that response';
    const message = `The request relies on previous_response_id, but ${effect}. Set the client to send the whole history.`;
    return { path: ['previous_response_id'], lost, message };
  },
  examples: {
    'llama.cpp': {
      prompt: { previousResponseId: 'resp_a', messages: [NEXT] },
      refusal: "llama.cpp does not support 'previous_response_id'.",
      unrepairable: true,
    },
  },
});
