import { chatPassingBack } from '../chat/passing-back';
import type { ServerDialect } from '../dialect';
import { ollamaEndpoints } from './endpoints';
import { writeOllamaError } from './errors';
import { ollamaMending } from './mending';
import { readOllamaReply } from './read-reply';
import { readOllamaPrompt } from './read-request';
import { ollamaVariations } from './variations';
import { ollamaReplies } from './write-reply';
import { ollamaWriter } from './write-request';

export const ollama: ServerDialect = {
  paths: /\/api\/(chat|generate)$/,
  usualPath: '/api/chat',
  streamsAs: 'lines',
  speaks: (event) => typeof event.done === 'boolean' && (Boolean(event.message) || 'response' in event),
  onlyServer: 'ollama',
  readPrompt: readOllamaPrompt,
  readReply: readOllamaReply,
  writeError: writeOllamaError,
  mending: ollamaMending,
  requests: ollamaWriter,
  passingBack: chatPassingBack,
  replies: ollamaReplies,
  variations: ollamaVariations,
  endpoints: ollamaEndpoints,
};
