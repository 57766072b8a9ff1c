import { UserError } from '../../model/errors';
import { asArray, asObject, asString, type JsonObject } from '../../model/json';
import type { ServerApi } from '../../model/server';

/** Something that applies a chat template. */
export interface Renderer {
  source: string;
  /** The APIs whose requests it reads. Any other is translated to the first. */
  apis: [ServerApi, ...ServerApi[]];
  render(body: JsonObject, api: ServerApi): Promise<string>;
  /** Whether the model's vocabulary has this as one token, where that can be asked. */
  isToken?(text: string, model: string | null): Promise<boolean>;
}

/** Posts to a path under the server's root. Throws a `UserError` with the server's words if it refuses. */
export type Post = (path: string, body: JsonObject) => Promise<JsonObject>;

function rendered(text: unknown, server: string): string {
  if (typeof text === 'string') return text;
  throw new UserError(`This version of ${server} does not give its prompt. Give the model's template file.`);
}

const llamaCpp = (post: Post): Renderer => ({
  source: 'llama.cpp (/apply-template)',
  apis: ['chat'],
  render: async (body) => rendered((await post('/apply-template', body)).prompt, 'llama.cpp'),
  isToken: async (content, model) => asArray((await post('/tokenize', { model, content })).tokens).length === 1,
});

/** A version that does not know the flag answers the request, so the answer is limited to one token. */
function ollama(post: Post): Renderer {
  const atEndpoint: Partial<Record<ServerApi, (asked: JsonObject) => Promise<JsonObject>>> = {
    chat: (asked) => post('/v1/chat/completions', { ...asked, max_tokens: 1 }),
    ollama: (asked) => post('/api/chat', { ...asked, options: { ...asObject(asked.options), num_predict: 1 } }),
  };
  return {
    source: 'Ollama (render-only mode)',
    apis: ['chat', 'ollama'],
    async render(body, api) {
      const reply = await atEndpoint[api]?.({ ...body, stream: false, _debug_render_only: true });
      return rendered(asObject(reply?._debug_info).rendered_template, 'Ollama');
    },
  };
}

const vllm = (post: Post): Renderer => ({
  source: 'vLLM (/tokenize)',
  apis: ['chat'],
  async render({ model, messages, tools, chat_template_kwargs, add_generation_prompt, continue_final_message }) {
    const asked = { model, messages, tools, chat_template_kwargs, add_generation_prompt, continue_final_message };
    const { tokens } = await post('/tokenize', asked);
    return rendered(asString((await post('/detokenize', { model, tokens })).prompt), 'vLLM');
  },
  isToken: async (prompt, model) => (await post('/tokenize', { model, prompt, add_special_tokens: false })).count === 1,
});

/** By profile. */
export const SERVER_RENDERERS = new Map([
  ['llama.cpp', llamaCpp],
  ['ollama', ollama],
  ['vllm', vllm],
]);
