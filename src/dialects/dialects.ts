import type { Api } from '../model/capture';
import { readAnthropicReply } from './anthropic/reply';
import { readAnthropicPrompt } from './anthropic/request';
import { readBedrockReply } from './bedrock/reply';
import { readBedrockPrompt } from './bedrock/request';
import { readChatReply } from './chat/reply';
import { readChatPrompt } from './chat/request';
import type { Dialect } from './dialect';
import { readGeminiReply } from './gemini/reply';
import { readGeminiPrompt } from './gemini/request';
import { readOllamaReply } from './ollama/reply';
import { readOllamaPrompt } from './ollama/request';
import { readResponsesReply } from './responses/reply';
import { readResponsesPrompt } from './responses/request';

export const DIALECTS: Record<Exclude<Api, 'http'>, Dialect> = {
  chat: { readPrompt: readChatPrompt, readReply: readChatReply },
  responses: { readPrompt: readResponsesPrompt, readReply: readResponsesReply },
  anthropic: { readPrompt: readAnthropicPrompt, readReply: readAnthropicReply },
  gemini: { readPrompt: readGeminiPrompt, readReply: readGeminiReply },
  ollama: { readPrompt: readOllamaPrompt, readReply: readOllamaReply },
  bedrock: { readPrompt: readBedrockPrompt, readReply: readBedrockReply },
};
