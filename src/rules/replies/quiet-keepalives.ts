import { raw } from '../events';
import { defineRule } from '../rule';
import { chunk } from './support/example-parts';

/** Data that is no payload: nothing, a comment, or a word that says the server is still there. */
export const isKeepaliveData = (data: string): boolean => /^\s*(:.*|ping|keep[-_ ]?alive|heartbeat)?\s*$/i.test(data);

/** Comments or nothing, closed by the blank line on which some clients dispatch an empty event. */
export const isEmptyEvent = (text: string): boolean => /^(:[^\r\n]*(\r\n|\n|\r(?!\n)))*(\r\n|\n|\r)$/.test(text);

const text = chunk({ content: 'Ready.' });

export const quietKeepalives = defineRule({
  id: 'quiet-keepalives',
  title: 'Keep keep-alives from becoming events',
  description:
    'Sends each keep-alive as a comment line with no blank line after it, also when the server wrapped it in data:. ' +
    'Bytes keep flowing, and no client tries to parse an empty event.',
  group: 'Streams',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  safety: 'safe',
  reply: () => ({
    event(event) {
      if (event.data === null) {
        if (!isEmptyEvent(event.raw)) return undefined;
        return event.raw.trim() ? [raw(`${event.raw.trimEnd()}\n`)] : [];
      }
      if (event.json !== undefined || event.name === 'error' || !isKeepaliveData(event.data)) return undefined;
      return [raw(`${`: ${event.data.trim().replace(/^:\s*/, '')}`.trimEnd()}\n`)];
    },
  }),
  examples: [
    {
      title: 'A comment, and one wrapped in data',
      api: 'chat',
      reply: { events: [': working\n\n', 'data: : still here\n\n', text] },
      becomes: { reply: { events: [': working\n', ': still here\n', text] } },
    },
  ],
});
