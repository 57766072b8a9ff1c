import { headerValue } from '../../model/headers';
import { asObject, type Json } from '../../model/json';
import { type Endpoints, modelsSideOf } from '../common/endpoints/endpoints';
import type { ModelInfo } from '../common/endpoints/models';
import { modelInUrl } from '../common/requests/read-prompt';
import { field } from './parts';

const writeModel = ({ name, context }: ModelInfo): Json => ({
  name: `models/${name}`,
  displayName: name,
  inputTokenLimit: context,
  supportedGenerationMethods: ['generateContent', 'countTokens'],
});

export const geminiEndpoints: Endpoints = {
  ownHeaders: /^x-(goog|gemini)-/i,
  headers: (key) => (key ? [['x-goog-api-key', key]] : []),
  isSignIn: (key) => key.startsWith('ya29.'),
  sideOf(path, head) {
    if (head.method === 'POST' && /(:|%3A)countTokens$/i.test(path)) return { kind: 'count' };
    const isOwn = /\/v1(beta|alpha)\d?\/models/.test(path) || headerValue(head.headers, 'x-goog-api-key');
    return isOwn ? modelsSideOf(path, head) : null;
  },
  wholeBase: /\/publishers\/\w+$/,
  modelsPath: '/v1beta/models?pageSize=1000',
  writeModels: (models) => ({ models: models.map(writeModel) }),
  writeModel,
  counting: {
    unwrap: (body) => asObject(field(body, 'generateContentRequest') ?? body),
    request: (path, body) => ({
      path: path.replace(/:\w+(\?.*)?$/, ':countTokens'),
      body: { generateContentRequest: { model: `models/${modelInUrl(path)}`, ...body } },
    }),
    field: 'totalTokens',
  },
};
