import { z } from 'zod';
import type { Json } from '../../model/json';
import { remove } from '../../wire/edit';
import { defineSpelling, MODEL_APIS } from '../define';
import { ASK } from '../examples/requests';
import { betaFlags, outermost, pathsMatching } from '../support/fields';

const options = z.object({
  fields: z
    .array(z.string())
    .default([])
    .describe('Paths to remove, such as `store` or `tools[*].input_examples`. `chat:store` holds for one API.'),
  betas: z.array(z.string()).default([]).describe('Further `anthropic-beta` flags to remove.'),
});

const API_PREFIX = new RegExp(`^(${MODEL_APIS.join('|')}):`);

/** Options for OpenAI's own records and caches. */
export const OPENAI_ONLY = ['store', 'metadata', 'prompt_cache_key', 'prompt_cache_retention', 'safety_identifier'];

/** These are about accounts and caches, and change nothing that the model reads or writes. */
const isBookkeeping = (field: string): boolean =>
  [...OPENAI_ONLY, 'client_metadata', 'user', 'promptCacheKey', 'input[*].status'].includes(field) ||
  field.split('.').includes('cache_control');

/** How the beta flags that announce a field begin. */
const FLAGS = new Map([
  ['context_management', ['context-management-']],
  ['input_examples', ['tool-examples-', 'advanced-tool-use-']],
  ['defer_loading', ['tool-search-tool-', 'advanced-tool-use-']],
  ['allowed_callers', ['advanced-tool-use-']],
  ['eager_input_streaming', ['fine-grained-tool-streaming-']],
  ['output_config', ['effort-']],
  ['effort', ['effort-']],
  ['output_format', ['structured-outputs-']],
  ['strict', ['structured-outputs-']],
  ['scope', ['prompt-caching-scope-']],
  ['ttl', ['extended-cache-ttl-']],
  ['mcp_servers', ['mcp-client-']],
  ['speed', ['fast-mode-']],
  ['block_binding', ['thinking-binding-controls-']],
]);

export const dropRequestFields = defineSpelling({
  id: 'drop-request-fields',
  title: 'Drop fields that the server refuses',
  description:
    'Removes the named fields, each with the `anthropic-beta` flag that announces it. It is safe while they are only bookkeeping, such as `store`, `prompt_cache_key` and `cache_control`.',
  group: 'Request fields',
  apis: MODEL_APIS,
  safety: ({ fields, betas }) =>
    !betas.length && fields.map((field) => field.replace(API_PREFIX, '')).every(isBookkeeping) ? 'safe' : 'lossy',
  options,
  request({ api, body, headers }, { fields: listed, betas }) {
    const fields = listed
      .filter((field) => (API_PREFIX.exec(field)?.[1] ?? api) === api)
      .map((field) => field.replace(API_PREFIX, ''));
    const prefixes = [...betas, ...fields.flatMap((field) => FLAGS.get(field.split('.').at(-1) ?? '') ?? [])];
    const unwanted = (flag: Json): boolean => prefixes.some((prefix) => String(flag).startsWith(prefix));
    // Bedrock and Vertex take the flags in the body.
    const inBody = Array.isArray(body.anthropic_beta) ? body.anthropic_beta : [];
    const paths = [
      ...fields.flatMap((field) => pathsMatching(body, field)),
      ...inBody.flatMap((flag, at) => (unwanted(flag) ? [['anthropic_beta', at]] : [])),
    ];
    const edits = outermost(paths.map(remove));
    const flags = betaFlags(headers);
    if (!flags.some(unwanted)) return edits;
    return { body: edits, headers: { 'anthropic-beta': flags.filter((flag) => !unwanted(flag)).join(',') || null } };
  },
  examples: {
    'Fields that only OpenAI knows': {
      api: 'chat',
      options: { fields: ['store', 'prompt_cache_key'] },
      request: { messages: [ASK], store: false },
      becomes: { messages: [ASK] },
    },
    'A field that is dropped in another API only': {
      api: 'responses',
      options: { fields: ['chat:store', 'responses:user'] },
      request: { input: [ASK], store: false, user: 'u' },
      becomes: { input: [ASK], store: false },
    },
    'A beta field of every tool, and its flag': {
      api: 'anthropic',
      options: { fields: ['tools[*].input_examples'] },
      headers: [['anthropic-beta', 'tool-examples-2025-10-29,interleaved-thinking-2025-05-14']],
      request: { tools: [{ name: 'run', input_examples: [{}] }, { name: 'read' }] },
      becomes: { tools: [{ name: 'run' }, { name: 'read' }] },
      headersBecome: { 'anthropic-beta': 'interleaved-thinking-2025-05-14' },
    },
  },
});
