/** Every API that is decoded. Each has a folder of its name in `src/apis`. */
export const API_TITLES = {
  chat: 'Chat Completions',
  responses: 'Responses',
  anthropic: 'Anthropic Messages',
  gemini: 'Gemini',
  ollama: 'Ollama',
  bedrock: 'Bedrock',
  cohere: 'Cohere',
  interactions: 'Gemini Interactions',
  http: 'Plain HTTP',
};

/** `http` is traffic that is not a model call. */
export type Api = keyof typeof API_TITLES;

export const ALL_APIS = Object.keys(API_TITLES) as Api[];
