import type { ServerDialect } from '../dialect';
import { chatEndpoints } from './endpoints';
import { writeOpenAiError } from './errors';
import { chatMending } from './mending';
import { chatPassingBack } from './passing-back';
import { readChatReply } from './read-reply';
import { readChatPrompt } from './read-request';
import { chatVariations } from './variations';
import { chatReplies } from './write-reply';
import { chatWriter } from './write-request';

export const chat: ServerDialect = {
  paths: /\/completions$/,
  usualPath: '/v1/chat/completions',
  streamsAs: 'events',
  speaks: (event) => Array.isArray(event.choices),
  provider: 'openai',
  readPrompt: readChatPrompt,
  readReply: readChatReply,
  writeError: writeOpenAiError,
  mending: chatMending,
  requests: chatWriter,
  passingBack: chatPassingBack,
  replies: chatReplies,
  variations: chatVariations,
  endpoints: chatEndpoints,
};
