import { createHash } from 'node:crypto';
import { headerValue } from '../../model/headers';
import { asArray } from '../../model/json';
import { bearer, type Endpoints } from '../common/endpoints/endpoints';
import { dateOf } from '../common/endpoints/models';

/** The release of Ollama whose API is given. Clients compare it with the oldest that they support. */
const VERSION = '0.24.0';

/** Clients look for the context length under the architecture's name, and another API does not tell that name. */
const ARCHITECTURE = 'remote';
const DETAILS = {
  parent_model: '',
  format: '',
  family: ARCHITECTURE,
  families: [ARCHITECTURE],
  parameter_size: '',
  quantization_level: '',
};

export const ollamaEndpoints: Endpoints = {
  ownHeaders: /^ollama-/i,
  headers: bearer,
  sideOf(path, { method, headers }) {
    // Ollama's own command gives up on a server that does not answer at its root.
    const isHeartbeat = method === 'HEAD' && headerValue(headers, 'user-agent')?.startsWith('ollama/');
    if (isHeartbeat && !path.includes('/api/')) return { kind: 'own', answer: () => 'Ollama is running' };
    const name = /\/api\/(\w+)$/.exec(path)?.[1];
    if (name === 'version') return { kind: 'own', answer: () => ({ version: VERSION }) };
    if (name === 'ps') return { kind: 'own', answer: () => ({ models: [] }) };
    if (name === 'tags') return { kind: 'models' };
    return name === 'show' ? { kind: 'model' } : null;
  },
  modelsPath: '/api/tags',
  writeModels: (models) => ({
    models: models.map((model) => ({
      name: model.name,
      model: model.name,
      modified_at: dateOf(model),
      size: 0,
      digest: createHash('sha256').update(model.name).digest('hex'),
      details: DETAILS,
    })),
  }),
  // Clients withhold what is not listed, so all is listed that can be translated, and the server has the last word.
  writeModel: (model) => ({
    capabilities: ['completion', 'tools', 'thinking', 'vision'],
    details: DETAILS,
    model_info: {
      'general.architecture': ARCHITECTURE,
      'general.basename': model.name,
      [`${ARCHITECTURE}.context_length`]: model.context,
    },
    modified_at: dateOf(model),
  }),
  // A request with nothing to answer loads or unloads a model.
  takeOver(body, { model, now }) {
    if (body.prompt || asArray(body.messages).length > 0 || !model) return { body };
    const said = 'messages' in body ? { message: { role: 'assistant', content: '' } } : { response: '' };
    const done_reason = body.keep_alive === 0 ? 'unload' : 'load';
    return { answer: { model, created_at: new Date(now).toISOString(), ...said, done: true, done_reason } };
  },
};
