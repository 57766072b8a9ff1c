import { isObject } from '../../model/json';
import type { ServerDialect } from '../dialect';
import { geminiEndpoints } from './endpoints';
import { writeGeminiError } from './errors';
import { geminiMending } from './mending';
import { geminiPassingBack } from './passing-back';
import { readGeminiReply } from './read-reply';
import { readGeminiPrompt } from './read-request';
import { geminiVariations } from './variations';
import { geminiReplies } from './write-reply';
import { geminiWriter } from './write-request';

export const gemini: ServerDialect = {
  paths: /:(stream)?generateContent$/i,
  usualPath: '/v1beta/models/unknown:streamGenerateContent?alt=sse',
  streamsAs: 'events',
  speaks(event) {
    const { candidates, promptFeedback, usageMetadata } = isObject(event.response) ? event.response : event;
    return Boolean(candidates || promptFeedback || usageMetadata);
  },
  provider: 'gcp.gemini',
  readPrompt: readGeminiPrompt,
  readReply: readGeminiReply,
  writeError: writeGeminiError,
  mending: geminiMending,
  requests: geminiWriter,
  passingBack: geminiPassingBack,
  replies: geminiReplies,
  variations: geminiVariations,
  endpoints: geminiEndpoints,
};
