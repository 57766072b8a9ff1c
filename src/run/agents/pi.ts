import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, KEY_VARIABLE, outputTokens } from './agent';

const PROVIDER_VARIABLE = 'MIDSTREAM_PI_PROVIDER';
/** pi takes a provider only from its own file or from an extension. This one is the same for every run. */
const EXTENSION = `export default (pi) => pi.registerProvider('midstream', JSON.parse(process.env.${PROVIDER_VARIABLE}));\n`;
/** What pi assumes of a model that does not say. */
const USUAL_CONTEXT = 128_000;

export const pi: Agent = {
  title: 'pi',
  api: 'chat',
  promptTokens: 1200,
  pointAt({ url, model, context, key }, { args, folder }) {
    const extension = join(folder, 'midstream.js');
    writeFileSync(extension, EXTENSION);
    const contextWindow = context ?? USUAL_CONTEXT;
    const provider = {
      baseUrl: `${url}/v1`,
      apiKey: KEY_VARIABLE,
      api: 'openai-completions',
      models: [
        {
          id: model,
          name: model,
          reasoning: false,
          input: ['text', 'image'],
          cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
          contextWindow,
          maxTokens: outputTokens(contextWindow),
        },
      ],
    };
    return {
      args: ['--extension', extension, '--provider', 'midstream', '--model', model, ...args],
      env: { [PROVIDER_VARIABLE]: JSON.stringify(provider), [KEY_VARIABLE]: key },
    };
  },
};
