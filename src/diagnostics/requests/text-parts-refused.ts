import { formatPath } from '../../model/json';
import { text, user } from '../../rules/requests/history/examples';
import { defineFault, firstEdited, refusing } from './support/fault';

export const WANTS_STRING =
  /content\W* (must|should) be (a )?string|expected (a )?string, (got|received) (list|array)|sequence, expected a string|(content\S{0,99}: |^|")Input should be a valid string|unmarshal array into .{0,80}content of type string/im;

export const textPartsRefused = defineFault({
  id: 'text-parts-refused',
  title: 'The server takes content only as a string',
  description: 'The client writes text as a list of parts, which OpenAI allows in every role.',
  affects: 'Text-only models on Groq, DeepSeek and smaller servers',
  apis: ['chat'],
  wording: WANTS_STRING,
  fix: [{ rule: 'join-text-parts' }],
  find(seen) {
    // A validator that takes either form says this too, when one of the parts is at fault.
    const path = /content\.list/.test(seen.said) ? undefined : firstEdited(seen, 'join-text-parts');
    return path
      ? { path, message: `${formatPath(path)} is a list of text parts, and this server wants a string.` }
      : null;
  },
  examples: [
    {
      title: 'A user message in parts',
      api: 'chat',
      request: { messages: [user([text('Run the tests')])] },
      reply: refusing('messages[0].content must be a string'),
      finds: 'error',
    },
  ],
});
