import { identifyServer } from '../faults/identify-server';
import { missesEndpoint } from '../faults/refusals/wrong-path';
import { asFix, mergeChoices } from '../faults/rules';
import type { Capture } from '../model/capture';
import { UserError } from '../model/errors';
import type { Fix, RuleChoice } from '../model/finding';
import { asArray, asObject, asString, type JsonObject } from '../model/json';
import type { ServerApi } from '../model/server';
import { isServerFix } from '../model/server-fix';
import { recogniseServer } from '../servers/recognise';
import type { AgentResult, ProbeReport, ShapeResult } from '../service/probe';
import { AGENTS, TURN_LIMIT } from './agents';
import { endpoint, underRoot } from './base-url';
import { checkStatus, Line, MOST_REQUESTS, NO_ENTRY, type Trial } from './line';
import { askJson, type Sender, withKey } from './sender';
import { OUTPUT_LIMIT, PLAIN, PROBED, type Shape, tryShape } from './shapes';
import { judgeAgent } from './verdict';

export { KeyRefused } from './line';

export const PROBE_COST = { requests: MOST_REQUESTS, outputTokens: OUTPUT_LIMIT, turnTokens: TURN_LIMIT };

export interface ProbeOptions {
  /** By default, the first that the server lists. */
  model?: string;
  key?: string;
  apis?: string[];
  agents?: string[];
  /** The signal that stops the sender. What was found until then is still reported. */
  signal?: AbortSignal;
  onResult?(result: ShapeResult): void;
  onAgent?(result: AgentResult): void;
  onProgress?(done: number, total: number): void;
}

/** Where a server that has been recognised gives its version. */
const VERSIONS: Record<string, [path: string, field: string]> = {
  'llama.cpp': ['/props', 'build_info'],
  vllm: ['/version', 'version'],
};

const showsNoEndpoint = ({ refusal, subject }: Trial): boolean =>
  refusal !== null && ([...NO_ENTRY, 404, 405, 501].includes(refusal.status) || missesEndpoint(subject));

class Probe {
  readonly report: ProbeReport = {
    model: null,
    profile: null,
    version: null,
    results: [],
    agents: [],
    needed: [],
    stopped: false,
    failure: null,
  };
  line: Line | undefined;
  private sent = 0;

  constructor(
    private readonly base: string,
    private readonly sender: Sender,
    private readonly options: ProbeOptions,
  ) {}

  private readonly send: Sender = (request) => {
    if (++this.sent > MOST_REQUESTS) throw new UserError(`The probe has spent its ${MOST_REQUESTS} requests.`);
    return withKey(this.sender, this.options.key)(request);
  };

  /** Gives the model to probe. */
  private async introduce(): Promise<string> {
    const { base, send, report, options } = this;
    const listing = await askJson(send, endpoint(base, '/v1/models'));
    const get = async (path: string): Promise<JsonObject> =>
      path === '/v1/models' ? listing.json : (await askJson(send, underRoot(base, path))).json;
    if (!options.model) checkStatus(listing.status, '');
    const server = await recogniseServer(get);
    const model = options.model ?? server?.models[0] ?? asString(asObject(asArray(listing.json.data)[0]).id);
    if (!model) throw new UserError(`The server lists no model (${listing.status}). Name the one to probe.`);
    const [path, field = ''] = VERSIONS[server?.profile ?? ''] ?? [];
    report.model = model;
    report.profile = server?.profile ?? null;
    report.version = server?.version ?? (path && asString((await get(path))[field])) ?? null;
    return model;
  }

  async run(): Promise<void> {
    const { report, options } = this;
    const line = new Line(this.base, await this.introduce(), this.send, Boolean(options.key));
    this.line = line;
    const apis = PROBED.filter(({ api }) => options.apis?.includes(api) ?? true);
    const agents = AGENTS.filter(
      ({ id, api }) => (options.agents?.includes(id) ?? true) && apis.some((each) => each.api === api),
    );
    const total = apis.reduce((sum, { shapes }) => sum + shapes.length + 1, agents.length);
    let done = 0;

    const spoken: ServerApi[] = [];
    const lacking = new Set<ServerApi>();
    for (const probed of apis) {
      const run = async (shape: Shape, standing: RuleChoice[]): Promise<ShapeResult> => {
        const { result, trial } = await tryShape(line, probed, shape, standing);
        report.profile ??= identifyServer(trial.subject)?.profile ?? null;
        if (shape === PLAIN && showsNoEndpoint(trial)) lacking.add(probed.api);
        report.results.push(result);
        options.onResult?.(result);
        options.onProgress?.(++done, total);
        return result;
      };
      // What even a plain request needs stays on, so that each shape is judged for itself.
      const { accepted, fix } = await run(PLAIN, []);
      if (accepted || fix) spoken.push(probed.api);
      if ((accepted || fix) && !options.agents) for (const shape of probed.shapes) await run(shape, fix ?? []);
      else done += probed.shapes.length;
    }

    const [preferred] = spoken;
    if (!preferred) return;
    for (const agent of agents) {
      const result = await judgeAgent(line, agent, lacking.has(agent.api) ? preferred : null);
      report.agents.push(result);
      options.onAgent?.(result);
      options.onProgress?.(++done, total);
    }
  }
}

/** Translation is left out: it would also apply to the agents that need none. Each agent's own repairs name it. */
function neededRules({ results, agents }: ProbeReport): Fix[] {
  const all = [
    ...results.flatMap(({ fix }) => fix ?? []),
    ...agents.flatMap((each) => [...each.repairs, ...each.advised]),
  ];
  return mergeChoices(all.filter((fix) => !isServerFix(fix) || fix.rule !== 'translate')).map(asFix);
}

/** Tries tiny requests and then each agent's tool loop on a server. `captures` are the exchanges, with no key in them. */
export async function probe(
  base: string,
  send: Sender,
  options: ProbeOptions = {},
): Promise<{ report: ProbeReport; captures: Capture[] }> {
  const probing = new Probe(base, send, options);
  const { report } = probing;
  await probing.run().catch((error) => {
    const wasAsked = options.signal?.aborted;
    // A server that dies on a request has the most to learn from the report.
    if (!wasAsked && !(error instanceof UserError && report.results.length > 0)) throw error;
    if (!wasAsked) report.failure = error.message;
    report.stopped = true;
  });
  return { report: { ...report, needed: neededRules(report) }, captures: probing.line?.captures ?? [] };
}
