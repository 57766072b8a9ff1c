import { headerValue } from '../../model/headers';
import type { Json } from '../../model/json';
import { bearer, type Endpoints, modelsSideOf } from '../common/endpoints/endpoints';
import type { ModelInfo } from '../common/endpoints/models';

const writeModel = ({ name, created, context }: ModelInfo): Json => ({
  id: name,
  object: 'model',
  created,
  owned_by: 'system',
  context_length: context,
});

export const chatEndpoints: Endpoints = {
  ownHeaders: /^(openai-beta|chatgpt-|x-codex-|x-openai-)/i,
  headers: bearer,
  isSignIn: (_, headers) => headerValue(headers, 'chatgpt-account-id') !== undefined,
  sideOf: modelsSideOf,
  // OpenAI's SDKs add no version to any. These two are the bases of OpenRouter's and Groq's other SDKs, which do.
  wholeBase: /^(?!\/(api|openai)$)./,
  modelsPath: '/v1/models',
  writeModels: (models) => ({ object: 'list', data: models.map(writeModel) }),
  writeModel,
};
