import { DIALECTS } from '../apis/dialects';
import { API_TITLES } from '../model/apis';
import type { Decoded } from '../model/decoded';
import { headerValue } from '../model/headers';
import { asObject, type JsonObject, valueAt } from '../model/json';
import { upstreamOf } from '../model/settings';

interface Identified {
  profile: string;
  /** Completes "This looks like the server, because …". */
  reason: string;
}

const HOSTS: [profile: string, host: RegExp][] = [
  ['openai', /^(api\.openai\.com|chatgpt\.com)$|\.openai\.azure\.com$/],
  ['anthropic', /^api\.anthropic\.com$/],
  ['openrouter', /(^|\.)openrouter\.ai$/],
  ['deepseek', /^api\.deepseek\.com$/],
  ['kimi', /^api\.(moonshot\.(ai|cn)|kimi\.com)$/],
  ['gemini', /^generativelanguage\.googleapis\.com$/],
  ['mistral', /^(api|codestral)\.mistral\.ai$/],
  ['groq', /^api\.groq\.com$/],
  ['ollama', /^ollama\.com$/],
];

/** Fields that one server alone adds to its replies. */
const FIELDS: [profile: string, path: (string | number)[]][] = [
  ['llama.cpp', ['timings', 'predicted_n']],
  ['groq', ['x_groq']],
  ['tensorzero', ['episode_id']],
  ['openrouter', ['choices', 0, 'native_finish_reason']],
  ['sglang', ['choices', 0, 'matched_stop']],
  ['vllm', ['prompt_token_ids']],
  ['vllm', ['kv_transfer_params']],
  ['deepseek', ['usage', 'prompt_cache_hit_tokens']],
];

const ERRORS: [profile: string, wording: RegExp][] = [
  ['llama.cpp', /Cannot determine type of 'item'|item\['content'\]|exceeds the available context size|mmproj/],
  ['ollama', /unknown content type: |unknown input item type|does not support (thinking|tools)/],
  ['vllm', /Encrypted content is not supported\./],
  ['deepseek', /in the thinking mode must be passed back/],
  ['kimi', /thinking is enabled but reasoning_content is missing/],
  ['mistral', /must be a-z, A-Z, 0-9, with a length of 9|Expected last role User or Tool/],
];

const PORTS: Record<string, string> = { 11434: 'ollama', 1234: 'lm-studio', 30000: 'sglang' };

/** The profile that suits the server of an exchange, from the strongest evidence there is. */
export function identifyServer(decoded: Decoded): Identified | null {
  if (decoded.api === 'http') return null;
  const [host = '', port = ''] = upstreamOf(decoded.capture.request.url).split(/:(?=\d+$)/);
  const hosted = HOSTS.find(([, pattern]) => pattern.test(host));
  if (hosted) return { profile: hosted[0], reason: `its host is ${host}` };
  const usual = PORTS[port];
  return fromTraffic(decoded) ?? (usual ? { profile: usual, reason: `${port} is that server's usual port` } : null);
}

function fromTraffic({ api, capture, sent, response }: Decoded): Identified | null {
  const only = api !== 'http' && DIALECTS[api].onlyServer;
  if (only) return { profile: only, reason: `it speaks ${API_TITLES[api]}'s own API` };
  if (sent.prompt?.model?.startsWith('tensorzero::')) {
    return { profile: 'tensorzero', reason: 'the model name begins with tensorzero::' };
  }
  if (headerValue(capture.response?.headers ?? [], 'server') === 'llama.cpp') {
    return { profile: 'llama.cpp', reason: 'its Server header says so' };
  }
  const frames = response?.frames ?? [];
  for (const frame of [...frames.slice(0, 2), ...frames.slice(-3)]) {
    const found = fromFields(asObject(frame.json));
    if (found) return found;
  }
  const error = response?.reply.error?.message ?? '';
  const worded = ERRORS.find(([, wording]) => wording.test(error));
  return worded ? { profile: worded[0], reason: "its error has that server's wording" } : null;
}

function fromFields(json: JsonObject): Identified | null {
  if (json.system_fingerprint === 'fp_ollama') return { profile: 'ollama', reason: 'its fingerprint is fp_ollama' };
  const marked = FIELDS.find(([, path]) => valueAt(json, path) !== undefined);
  return marked ? { profile: marked[0], reason: `its replies carry ${marked[1].at(-1)}` } : null;
}
