import { apiOfUrl } from '../apis';
import type { ActiveRule } from '../faults/rule';
import { parseBaseUrl } from '../model/base-url';
import { UserError } from '../model/errors';
import type { RunListener } from '../model/proxy-control';
import type { InForce, Learned } from '../model/server';
import type { Settings } from '../model/settings';
import { inForce } from '../servers/layers';
import { loadRules, type RuleBook } from '../user-rules';
import { type Endpoint, endpointOf, isThisMachine, matchesHost, type OwnPorts } from './addresses';
import { MODEL_HOSTS } from './model-hosts';
import type { Target } from './targets';
import { Dialer } from './upstream/dialer';
import { readRoots, trusting } from './upstream/trust';
import { Upstream } from './upstream/upstream';

/** The settings, checked and made ready for use. */
export interface Setup {
  settings: Settings;
  book: RuleBook;
  upstream: Upstream;
  /** The upstream and the routes. */
  servers: { route: string | null; url: URL }[];
  treatments: Map<string, Treatment>;
}

const MOST_TREATMENTS = 500;

function createUpstream({ upstreamProxy, upstreamCa }: Settings, ownPorts: OwnPorts): Upstream {
  const proxy = upstreamProxy ? parseBaseUrl(upstreamProxy, 'The upstream proxy') : null;
  if (proxy && isThisMachine(endpointOf(proxy).host) && ownPorts.has(endpointOf(proxy).port)) {
    throw new UserError(`The upstream proxy ${proxy.host} is Midstream itself.`);
  }
  return new Upstream(new Dialer({ proxy, ownPorts, trust: trusting(upstreamCa ? readRoots(upstreamCa) : []) }));
}

/** Throws a UserError for settings that cannot work. Pooled connections carry over unless their way out changed. */
export async function prepareSetup(settings: Settings, ownPorts: OwnPorts, old?: Setup): Promise<Setup> {
  const servers: Setup['servers'] = settings.routes.map(({ name, url }) => ({
    route: name,
    url: parseBaseUrl(url, `The route "${name}"`),
  }));
  if (settings.upstream) servers.push({ route: null, url: parseBaseUrl(settings.upstream, 'The upstream') });
  const sameWayOut =
    old?.settings.upstreamProxy === settings.upstreamProxy && old.settings.upstreamCa === settings.upstreamCa;
  const upstream = sameWayOut ? old.upstream : createUpstream(settings, ownPorts);
  return { settings, servers, upstream, treatments: new Map(), book: await loadRules(settings) };
}

/** The setup as it would be with these lessons learned. */
export function withLessons(setup: Setup, lessons: Learned[]): Setup {
  if (lessons.length === 0) return setup;
  const settings = { ...setup.settings, learned: [...setup.settings.learned, ...lessons] };
  return { ...setup, settings, treatments: new Map() };
}

/** What is in force for one request. */
export interface Treatment extends InForce {
  /** The server that a lesson from this request belongs to. */
  upstream: string;
  /** `rules`, ready to run and in their order. */
  active: ActiveRule[];
}

/**
 * `model` is the client's name for it. Without one, the answer is what holds for every model, and `variesByModel`
 * says whether to ask again once the body has been read. Answers are shared, so they must not be changed.
 */
export function treatmentFor(
  setup: Setup,
  run: RunListener | null,
  target: Pick<Target, 'server' | 'route' | 'path'>,
  model: string | null = null,
): Treatment {
  const destination = { host: target.server.host, route: target.route, api: apiOfUrl(target.path) };
  const key = `${run?.session} ${destination.host} ${destination.route} ${destination.api} ${model === null ? '' : `=${model}`}`;
  const known = setup.treatments.get(key);
  if (known) return known;
  const now = inForce(setup.settings, destination, model, run);
  const treatment = { ...now, upstream: destination.route ?? destination.host, active: setup.book.active(now.rules) };
  if (setup.treatments.size >= MOST_TREATMENTS) setup.treatments.clear();
  setup.treatments.set(key, treatment);
  return treatment;
}

/** Whether to read a tunnel to this endpoint. */
export function intercepts({ settings, servers }: Setup, run: RunListener | null, endpoint: Endpoint): boolean {
  if (isThisMachine(endpoint.host)) return true;
  const named = [...servers.map(({ url }) => url), ...(run?.upstream ? [new URL(run.upstream)] : [])];
  const patterns = [...settings.intercept, ...(run?.intercept ?? []), ...named.map((url) => url.host), ...MODEL_HOSTS];
  return patterns.some((pattern) => matchesHost(pattern, endpoint));
}
