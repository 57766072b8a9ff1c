import { asObject, parseJson } from '../../model/json';
import { type Agent, KEY_VARIABLE, outputTokens } from './agent';

export const opencode: Agent = {
  title: 'opencode',
  api: 'chat',
  promptTokens: 6700,
  pointAt({ url, model, context, key }, { args, env }) {
    const own = asObject(parseJson(env.OPENCODE_CONFIG_CONTENT ?? ''));
    const midstream = {
      name: 'Local',
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: `{env:${KEY_VARIABLE}}` },
      models: {
        [model]: {
          tool_call: true,
          reasoning: true,
          ...(context && { limit: { context, output: outputTokens(context) } }),
        },
      },
    };
    const config = {
      ...own,
      provider: { ...asObject(own.provider), midstream },
      // Or it would send a title request, or a subagent's work, to a provider of its own choice.
      enabled_providers: ['midstream'],
      model: `midstream/${model}`,
      small_model: `midstream/${model}`,
    };
    return { args, env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), [KEY_VARIABLE]: key } };
  },
};
