import { z } from 'zod';
import { formatPath, type Json, type JsonObject, type JsonPath } from '../../model/json';
import { distinctBy } from '../../model/lists';
import { remove } from '../../wire/edit';
import { anyOf, choiceOf, defineRequestRule, type Found, MODEL_APIS, type Rule, type Seen } from '../define';
import { ASK } from '../examples/requests';
import { betaFlags, outermost, pathsMatching, patternOf } from '../support/fields';
import { fieldsOf } from './mentions';
import { nameTools } from './paths';
import { REFUSES_FIELD, refusedOfKind } from './refused-fields';

const options = z.object({
  fields: z
    .array(z.string())
    .default([])
    .describe('Paths to remove, such as `store` or `tools[*].input_examples`. `chat:store` holds for one API.'),
  betas: z.array(z.string()).default([]).describe('Further `anthropic-beta` flags to remove.'),
});

const API_PREFIX = new RegExp(`^(${MODEL_APIS.join('|')}):`);

/** Options for OpenAI's own records and caches. */
const OPENAI_ONLY = ['store', 'metadata', 'prompt_cache_key', 'prompt_cache_retention', 'safety_identifier'];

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

const flagsOf = (field: string): string[] => FLAGS.get(field.split('.').at(-1) ?? '') ?? [];

/** The flags of these fields, less those that a field which stays has too. */
function flagsFreedBy(fields: string[], body: JsonObject): string[] {
  const flags = fields.flatMap(flagsOf);
  if (flags.length === 0) return [];
  const patterns = fieldsOf(body).map(({ path }) => patternOf(path));
  const staying = patterns.filter((pattern) => !fields.some((field) => `${pattern}.`.startsWith(`${field}.`)));
  const needed = staying.flatMap(flagsOf);
  return flags.filter((flag) => !needed.includes(flag));
}

/** The refused fields and those that would be refused next, each as a pattern. */
function withTheirLike({ body, said }: Seen, paths: JsonPath[]): string[] {
  // What a cache marker may not hold in one place, it may not hold in any.
  const inMarker = (path: JsonPath): string => (path.at(-2) === 'cache_control' ? String(path.at(-1)) : '');
  const marks = paths.map(inMarker).filter(Boolean);
  const inMarkers = fieldsOf(body).flatMap(({ path }) => (marks.includes(inMarker(path)) ? [path] : []));
  // A validator names every field at once. Other servers stop at the first, and one without `store` is not OpenAI.
  const isNotOpenAi = 'messages' in body && paths.some(([first]) => first === 'store') && !/Extra inputs/.test(said);
  const next = isNotOpenAi ? OPENAI_ONLY.filter((field) => field in body) : [];
  return [...new Set([...[...paths, ...inMarkers].map(patternOf), ...next])];
}

function unknownFields(seen: Seen, rule: Rule): Found | null {
  const paths = refusedOfKind(seen, 'other');
  if (paths.length === 0) return null;
  const places = distinctBy(paths, patternOf).map(formatPath).join(', ');
  // One choice a field, so that the harmless ones count as safe.
  const fix = withTheirLike(seen, paths).map((field) => choiceOf([rule, { fields: [field] }]));
  return { path: paths[0], message: `${nameTools(`The server does not know ${places}`, seen.prompt)}.`, fix };
}

function unknownFlags({ headers, said }: Seen, rule: Rule): Found | null {
  const betas = betaFlags(headers).filter((flag) => said.includes(flag) || /invalid beta flag/i.test(said));
  if (betas.length === 0) return null;
  const message = `The server refuses these anthropic-beta flags: ${betas.join(', ')}.`;
  return { message, fix: [choiceOf([rule, { betas }])] };
}

export const dropRequestFields = defineRequestRule({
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
    const prefixes = [...betas, ...flagsFreedBy(fields, body)];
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
  finding: {
    id: 'unknown-request-field',
    title: 'The server does not know a field',
    description:
      'The client sends an option that only OpenAI or Anthropic has, such as `store` or `context_management`, or a beta flag that the server lacks.',
    affects: "Gemini's compatible endpoint, Mistral, Bedrock, Vertex and gateways",
    wording: anyOf(REFUSES_FIELD, /beta|-\d{4}-\d\d-\d\d/),
    find: (seen, rule) => unknownFields(seen, rule) ?? unknownFlags(seen, rule),
    examples: {
      'A beta flag': {
        api: 'anthropic',
        headers: [['anthropic-beta', 'effort-2025-11-24, fast-mode-2026-02-01']],
        request: { messages: [ASK] },
        refusal: 'Unexpected value(s) `fast-mode-2026-02-01` for the `anthropic-beta` header.',
      },
      'A keyword of a schema that the server quotes': {
        request: { messages: [ASK], tools: [{ type: 'function', function: { name: 'run', description: 'Runs' } }] },
        refusal: 'Unrecognized schema: {"description":"Anything"}',
        finds: null,
      },
      'A field that the request cannot do without': {
        api: 'responses',
        request: { input: [ASK], previous_response_id: 'resp_a' },
        refusal: 'Unsupported parameter: previous_response_id',
        finds: null,
      },
    },
  },
  examples: {
    'Fields that only OpenAI knows': {
      options: { fields: ['store', 'prompt_cache_key'] },
      request: { messages: [ASK], store: false, prompt_cache_key: 'k' },
      becomes: { messages: [ASK] },
      refusal: 'Unknown name "store": Cannot find field.\nUnknown name "prompt_cache_key": Cannot find field.',
      says: 'does not know store, prompt_cache_key',
    },
    'A field that is dropped in another API only': {
      api: 'responses',
      options: { fields: ['chat:store', 'responses:user'] },
      request: { input: [ASK], store: false, user: 'u' },
      becomes: { input: [ASK], store: false },
    },
    'A flag that another field needs': {
      api: 'anthropic',
      options: { fields: ['tools[*].input_examples'] },
      headers: [['anthropic-beta', 'advanced-tool-use-2025-11-20']],
      request: { tools: [{ name: 'run', input_examples: [{}], defer_loading: true }] },
      becomes: { tools: [{ name: 'run', defer_loading: true }] },
    },
    'A beta field of every tool, and its flag': {
      api: 'anthropic',
      options: { fields: ['tools[*].input_examples'] },
      headers: [['anthropic-beta', 'tool-examples-2025-10-29,interleaved-thinking-2025-05-14']],
      request: { messages: [ASK], tools: [{ name: 'read' }, { name: 'run', input_examples: [{}] }] },
      becomes: { messages: [ASK], tools: [{ name: 'read' }, { name: 'run' }] },
      headersBecome: { 'anthropic-beta': 'interleaved-thinking-2025-05-14' },
      refusal: 'tools.1.custom.input_examples: Extra inputs are not permitted',
      says: 'tools[1].input_examples (tool "run")',
    },
  },
});
