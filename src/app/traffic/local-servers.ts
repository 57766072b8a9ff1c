import { writeRequest } from '../../apis';
import { messageOf } from '../../model/errors';
import { asArray, asNumber, asObject, type JsonObject } from '../../model/json';
import { emptyPrompt } from '../../model/prompt';
import type { ServerApi } from '../../model/server';
import { httpSender, type Reach } from '../../probe/http-sender';
import { askJson, withKey } from '../../probe/sender';
import { type Recognised, recogniseServer } from '../../servers/recognise';
import type { LocalServer } from '../../service/engine';

/** llama.cpp, Ollama, vLLM and LM Studio, unless told otherwise. */
export const USUAL_PORTS: readonly number[] = [8080, 11434, 8000, 1234];
const TIMEOUT_MS = 4000;
/** Ollama knows a model's context only once it has loaded the model. */
const LOAD_MS = 180_000;

/** Asks one server about itself. `url` is its root, without `/v1`. */
export class ServerQuestions {
  /** Why the latest question that failed did so. */
  failure: string | undefined;

  constructor(
    readonly url: string,
    private readonly key?: string,
    private readonly reach: Reach = { upstreamProxy: null },
  ) {}

  /** A status of 0 means that nothing answered. */
  async ask(path: string, body?: JsonObject, timeout = TIMEOUT_MS): Promise<{ status: number; json: JsonObject }> {
    const send = withKey(httpSender(this.reach, AbortSignal.timeout(timeout)), this.key);
    try {
      const answer = await askJson(send, this.url + path, body);
      if (answer.status >= 300) this.failure = `It answers ${path} with status ${answer.status}.`;
      return answer;
    } catch (error) {
      this.failure = `${messageOf(error)}.`;
      return { status: 0, json: {} };
    }
  }

  private async list(path: string, field: string): Promise<JsonObject[]> {
    return asArray((await this.ask(path)).json[field]).map(asObject);
  }

  describe(): Promise<Recognised | null> {
    return recogniseServer(async (path) => (await this.ask(path)).json);
  }

  /** The tokens that one request may have, as the server runs now. The model's own maximum is often far more. */
  async contextSize(profile: string | null, model: string): Promise<number | null> {
    const named = (entries: JsonObject[]): JsonObject => entries.find(({ id, name }) => (id ?? name) === model) ?? {};
    const sizes: Record<string, () => Promise<unknown>> = {
      'llama.cpp': async () => {
        const { json } = await this.ask(`/props?model=${encodeURIComponent(model)}`, undefined, LOAD_MS);
        return asObject(json.default_generation_settings).n_ctx;
      },
      ollama: async () => {
        await this.ask('/api/generate', { model }, LOAD_MS);
        return named(await this.list('/api/ps', 'models')).context_length;
      },
      'lm-studio': async () => named(await this.list('/api/v0/models', 'data')).loaded_context_length,
    };
    const own = sizes[profile ?? ''];
    if (own) return asNumber(await own()) || null;
    const { max_model_len, context_length } = named(await this.list('/v1/models', 'data'));
    return asNumber(max_model_len ?? context_length) || null;
  }

  /** Sends a request with nothing in it, which a server that has the API refuses for that reason. */
  async has(api: ServerApi, model: string): Promise<boolean> {
    const empty = { ...emptyPrompt(), model };
    const { status, json } = await this.ask(writeRequest(api, empty).path, { model });
    // LM Studio answers an unknown path with a 200 and an error.
    return ![0, 404, 405, 501].includes(status) && !(status === 200 && json.error);
  }
}

/** The model servers of a known kind that answer on these loopback ports. */
export async function findLocalServers(ports = USUAL_PORTS, key?: string): Promise<LocalServer[]> {
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const found = await Promise.all(urls.map((url) => new ServerQuestions(url, key).describe()));
  const profiles = found.map((server) => server?.profile);
  return urls.flatMap((url, at) => {
    const { profile, models = [] } = found[at] ?? {};
    if (!profile) return [];
    return [{ name: profiles.indexOf(profile) === at ? profile : `${profile}-${ports[at]}`, url, profile, models }];
  });
}
