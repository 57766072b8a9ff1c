import { TEMPLATE_WANTS_STRING } from '../../apis/chat/faults/join-text-parts';
import { translateFix } from '../../model/server-fix';
import { defineRequestCheck } from '../define';
import { ASK } from '../support/sketch';

export const templateWantsStrings = defineRequestCheck({
  id: 'template-wants-strings',
  title: "The server hands the model's template lists where it takes strings",
  description:
    'A local server turns this API into chat messages whose content is a list of parts, however the client wrote it. Only Chat Completions passes a string on as it is.',
  affects: 'llama.cpp, with a template that treats content as a string',
  apis: ['responses', 'anthropic'],
  wording: TEMPLATE_WANTS_STRING,
  find: ({ prompt }) => ({
    message:
      "The model's template takes a message's content only as a string, and the server gives it a list of parts on this API. In Chat Completions it stays a string.",
    fix: [translateFix('chat', prompt.model ?? undefined)],
  }),
  examples: {
    'A template that calls startswith on the content': {
      prompt: [ASK],
      refusal: "Error: Callee is not a function: got Undefined (hint: 'startswith')",
    },
  },
});
