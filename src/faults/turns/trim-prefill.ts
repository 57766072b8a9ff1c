import { defineConstraint, replacing } from '../define';
import { ASK, assistant } from '../support/sketch';
import { isResumed } from './support/messages';

export const trimPrefill = defineConstraint({
  id: 'trim-prefill',
  title: "Trim the end of the assistant's last message",
  description:
    'Claude goes on from a last message of its own, unless that ends in white space. This removes the white space.',
  group: 'History',
  find({ messages }, { body }) {
    const last = messages.at(-1);
    const part = last?.role === 'assistant' && !isResumed(body) ? last.parts.at(-1) : undefined;
    if (part?.kind !== 'text' || part.text === part.text.trimEnd()) return [];
    const trimmed = part.text.trim() ? [{ ...part, text: part.text.trimEnd() }] : [];
    return [replacing("ends the assistant's last message with white space", part, ...trimmed)];
  },
  finding: {
    id: 'prefill-ends-in-space',
    title: "The assistant's last message ends in white space",
    description: 'The history ends on the assistant, and its text ends with a space or a line break.',
    affects: 'Anthropic, also on Bedrock and Vertex',
    wording: /(end with|contain|has) trailing white ?space/i,
  },
  examples: {
    'A line break at the end': {
      prompt: [ASK, assistant('The plan:\n')],
      refusal: 'messages: final assistant content cannot end with trailing whitespace',
      becomes: [ASK, assistant('The plan:')],
    },
  },
});
