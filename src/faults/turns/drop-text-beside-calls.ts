import { defineConstraint, replacing } from '../define';
import { ASK, assistant, call, result, tool } from '../support/sketch';
import { isPlainCall } from './support/pairing';

export const dropTextBesideCalls = defineConstraint({
  id: 'drop-text-beside-calls',
  title: 'Drop text beside past calls',
  description:
    'For a template that takes either words or calls in one message: what the assistant said beside its calls is left out.',
  group: 'History',
  loses: "The assistant's words beside a call",
  find: ({ messages }) =>
    messages
      .filter(({ parts }) => parts.some(isPlainCall))
      .flatMap(({ parts }) => parts.filter((part) => part.kind === 'text'))
      .map((part) => replacing('is text beside a call', part)),
  finding: {
    id: 'text-beside-calls',
    title: 'The server takes either text or calls in a message',
    description: 'A past turn of the assistant said something and then called a tool.',
    affects: "Mistral's older tokenizers, as on vLLM",
    wording: /either content or tool_calls, but not both|cannot have both content and tool.?calls/i,
    because: 'and this server takes only one of them',
  },
  examples: {
    'A word before a call': {
      prompt: [ASK, assistant('Running.', call('a')), tool(result('a'))],
      refusal: 'Assistant message must have either content or tool_calls, but not both.',
      becomes: [ASK, assistant(call('a')), tool(result('a'))],
    },
  },
});
