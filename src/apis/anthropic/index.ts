import type { ServerDialect } from '../dialect';
import { anthropicEndpoints } from './endpoints';
import { writeAnthropicError } from './errors';
import { anthropicMending } from './mending';
import { readAnthropicReply } from './read-reply';
import { readAnthropicPrompt } from './read-request';
import { anthropicVariations } from './variations';
import { anthropicReplies } from './write-reply';
import { anthropicWriter } from './write-request';

export const anthropic: ServerDialect = {
  paths: /\/(v1|anthropic)\/messages$|\/anthropic\/models\/[^/]+:(stream)?rawPredict$/i,
  usualPath: '/v1/messages',
  streamsAs: 'named events',
  speaks: (event, type) =>
    /^(message_(start|delta|stop)|content_block_)/.test(type) ||
    (Array.isArray(event.content) && (type === 'message' || 'stop_reason' in event)),
  readPrompt: readAnthropicPrompt,
  readReply: readAnthropicReply,
  writeError: writeAnthropicError,
  mending: anthropicMending,
  requests: anthropicWriter,
  replies: anthropicReplies,
  variations: anthropicVariations,
  endpoints: anthropicEndpoints,
};
