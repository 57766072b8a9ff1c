import { activate } from '../../faults/rules';
import { parseBaseUrl } from '../../model/base-url';
import { UserError } from '../../model/errors';
import type { RuleChoice } from '../../model/finding';
import type { SendOrder } from '../../model/proxy-control';
import { findProfile } from '../../servers/profiles';
import type { ConnectionRow, ResendOrder, TrafficService } from '../../service/engine';
import { whenGone } from '../../threads/processes';
import { loadRules } from '../../user-rules';
import type { ServiceContext } from '../context';
import { requestToResend } from './resend';
import { sendRequest } from './send';

interface TrafficSources {
  /** The path of the CA's certificate. */
  ca(): string;
  connections(session: number): ConnectionRow[];
}

export function createTrafficService(context: ServiceContext, sources: TrafficSources): TrafficService {
  /** The proxy skips a rule that does not fit, which would hide a mistyped one. */
  async function checkRules(choices: RuleChoice[]): Promise<void> {
    if (choices.length) activate(choices, (await loadRules(context.settings())).rules);
  }

  async function sendAgain(order: ResendOrder, signal?: AbortSignal, repair?: SendOrder['repair']): Promise<number> {
    const sending: SendOrder = {
      ...requestToResend(context.load(order.id), order, context.settings()),
      credentialsOf: context.keyOf(order.id),
      rules: order.rules ?? 'enabled',
      record: { session: null, resendOf: order.id },
      repair,
    };
    const { key, failure } = await sendRequest(context, sending, signal);
    const id = key === null ? null : context.idOf(key);
    if (id === null) throw new UserError(failure ?? 'The request was sent, but could not be recorded.');
    return id;
  }

  function forgetRun(session: number): void {
    if (context.runs.delete(session)) context.publish({ type: 'stale', what: 'rules' });
  }

  return {
    async openRun({
      name,
      upstream,
      rules = [],
      profiles = [],
      api,
      models,
      auto,
      intercept = [],
      owner,
      credentials = [],
    }) {
      // What can be refused is refused before a session is made for it.
      const control = context.proxy();
      const base = upstream ? parseBaseUrl(upstream, 'The upstream').href : null;
      for (const profile of profiles) findProfile(profile);
      await checkRules(rules);
      context.credentials.learn(credentials);
      const session = context.createSession(name, 'run');
      const { proxy } = await control.openRun({
        session: session.id,
        upstream: base,
        rules,
        profiles,
        api,
        models,
        auto,
        intercept,
        owner,
      });
      if (api || models || auto || profiles.length + rules.length > 0) {
        context.runs.set(session.id, { upstream: base, api, models, auto, profiles, rules });
        if (owner) whenGone(owner, () => forgetRun(session.id));
      }
      return { session, proxy, ca: sources.ca() };
    },

    async closeRun({ session }) {
      await context.proxy().closeRun(session);
      forgetRun(session);
      return { connections: sources.connections(session) };
    },

    async resend(order, signal) {
      if (Array.isArray(order.rules)) await checkRules(order.rules);
      return { id: await sendAgain(order, signal) };
    },

    async findRepair({ lossy, ...order }, signal) {
      const id = await sendAgain(order, signal, lossy ? 'lossy' : 'lossless');
      const { status, error } = await context.captures.getExchange({ id });
      const learned = context.settings().learned.filter(({ refusal }) => refusal.exchange === id);
      return { id, accepted: status !== null && status < 300 && !error, learned };
    },

    releaseRequest: async ({ key, how }) => context.proxy().release(key, how),
    // It loads undici, which the start of a run need not wait for.
    findLocalServers: async () => (await import('./local-servers')).findLocalServers(),
  };
}
