import { findRule } from '../../faults/rules';
import { parseBaseUrl } from '../../model/base-url';
import { UserError } from '../../model/errors';
import { type ChoicesPatch, type Destination, type RunChoices, sameServer } from '../../model/server';
import { describeChoices, describeLesson, describeSteps } from '../../model/server-words';
import {
  DEFAULT_SETTINGS,
  destinationNamed,
  forWhom,
  type Settings,
  serverName,
  upstreamOf,
} from '../../model/settings';
import { ownChoices, scopesOf, switched, withChoices, withoutRule, withProfile } from '../../servers/edits';
import { fixHolds } from '../../servers/fix-holds';
import { inForce } from '../../servers/layers';
import { findProfile } from '../../servers/profiles';
import type { ServerQuery, ServerService } from '../../service/servers';
import { loadRules } from '../../user-rules';
import { formatRuleSet, parseRuleSet } from '../../user-rules/rule-set';
import type { ServiceContext } from '../context';
import { redactorFor } from '../fixtures/redacted';
import { importedFrom, planFix, scopeOf, withRuleSet } from '../rules/toggles';
import { forServer, serverFile, serverIn, shareable } from './server-file';
import { viewServer } from './view';

const EVERYWHERE = { host: null, route: null };

/** Unlike a rule, which may wait for its route, a server's setting for a name that leads nowhere is a slip. */
function knownScope(typed: string | null, settings: Settings): string | null {
  const scope = scopeOf(typed, settings);
  const isRoute = settings.routes.some(({ name }) => name === scope);
  if (typed?.startsWith('@') && !isRoute) throw new UserError(`There is no route ${typed}.`);
  return scope;
}

/** A route may be pointed elsewhere by an edit of the file, so its key is saved with the host that it is for. */
const boundToHost = (choices: ChoicesPatch, { host, route }: Destination): ChoicesPatch =>
  choices.keyVariable === undefined ? choices : { ...choices, keyHost: route && choices.keyVariable && host };

export function createServerService(context: ServiceContext): ServerService {
  const scoped = (typed: string | null): string | null => knownScope(typed, context.settings());
  const where = (upstream: string | null): string => forWhom(upstream, context.settings());
  const runOf = ({ session }: ServerQuery): RunChoices | null => (session && context.runs.get(session)) || null;

  return {
    async listServers() {
      const settings = context.settings();
      const named = [
        ...(settings.upstream ? [upstreamOf(settings.upstream)] : []),
        ...settings.routes.map(({ name }) => name),
        ...scopesOf(settings).filter((scope) => scope !== null),
        ...context.modelHosts(),
      ];
      return named
        .filter((upstream, at) => named.findIndex((other) => sameServer(other, upstream)) === at)
        .map((upstream) => ({ upstream, name: serverName(upstream, settings) }));
    },

    async getServer(query) {
      const book = await loadRules(context.settings());
      return viewServer(context, book, { ...query, upstream: scoped(query.upstream) }, runOf(query));
    },

    async changeServer({ upstream: typed, choices }) {
      const upstream = scoped(typed);
      if (upstream === null && choices.keyVariable)
        throw new UserError('A key belongs to one server. Choose that server first.');
      const undo = await context.changeSettings(
        (settings) => withChoices(settings, upstream, boundToHost(choices, destinationNamed(upstream, settings))),
        { servers: withChoices(DEFAULT_SETTINGS, upstream, choices).servers },
      );
      return { undo, said: `${describeChoices(choices, ownChoices(context.settings(), upstream))} ${where(upstream)}` };
    },

    async setUpServer({ url, profile, model }) {
      const { title } = findProfile(profile);
      const upstream = upstreamOf(parseBaseUrl(url, 'The server').href);
      const setUp = (settings: Settings): Settings => {
        const named = ownChoices(settings, upstream).models?.filter(({ from }) => from !== '*') ?? [];
        const models = [...named, { from: '*', to: model }];
        const chosen = withChoices(settings, upstream, { models, auto: 'lossy' });
        return { ...withProfile(chosen, profile, upstream, true), upstream: url };
      };
      const undo = await context.changeSettings(setUp, setUp(DEFAULT_SETTINGS));
      return { undo, said: `${title} at ${upstream} is the upstream, with its profile, \`${model}\` and self-repair` };
    },

    async resetRule({ rule, upstream: typed }) {
      const upstream = scoped(typed);
      const undo = await context.changeSettings((settings) => withoutRule(settings, rule, upstream));
      const settings = context.settings();
      const isOn = inForce(settings, destinationNamed(upstream, settings)).rules.some((each) => each.rule === rule);
      return { undo, said: `\`${rule}\` is reset, and so ${isOn ? 'on' : 'off'} ${where(upstream)}` };
    },

    async tieRule({ rule, upstream: typed }) {
      const upstream = scoped(typed);
      const undo = await context.changeSettings(async (settings) => {
        findRule(rule, (await loadRules(settings)).rules);
        const destination = destinationNamed(upstream, settings);
        const on = switched(settings, destination, { rule, enabled: true });
        const { options } = inForce(on, destination).rules.find((each) => each.rule === rule) ?? {};
        const offElsewhere = switched(settings, EVERYWHERE, { rule, enabled: false, options: {} });
        return switched(offElsewhere, destination, { rule, enabled: true, options });
      });
      return { undo, said: `\`${rule}\` is on ${where(upstream)}, and no longer everywhere` };
    },

    async forgetLearned(order) {
      const upstream = 'upstream' in order ? scoped(order.upstream) : null;
      const gone = context
        .settings()
        .learned.filter((lesson) => ('id' in order ? lesson.id === order.id : sameServer(lesson.upstream, upstream)));
      const [first] = gone;
      if (!first)
        throw new UserError(
          'id' in order ? `Nothing was learned as ${order.id}.` : `Nothing was learned ${where(upstream)}.`,
        );
      const undo = await context.changeSettings(({ learned }) => ({
        learned: learned.filter(({ id }) => !gone.some((lesson) => lesson.id === id)),
      }));
      return { undo, said: `Forgot ${gone.flatMap(describeLesson).join(', ')} ${where(first.upstream)}` };
    },

    async fixHolds({ steps, ...query }) {
      const [run, settings] = [runOf(query), context.settings()];
      const now = inForce(settings, destinationNamed(scopeOf(query.upstream, settings), settings), query.model, run);
      return steps.every((step) => fixHolds(step, now));
    },

    async applySteps({ upstream: typed, steps, finding }) {
      const upstream = scoped(typed);
      const undo = await context.changeSettings((settings) => {
        const server = destinationNamed(upstream, settings);
        return planFix([{ id: finding, fix: steps }], settings, { server, rules: server, model: null }, true).settings;
      });
      return { undo, said: `On ${where(upstream)}, from the next request: ${describeSteps(steps)}` };
    },

    async removeRoute({ name }) {
      const undo = await context.changeSettings(({ routes }) => ({
        routes: routes.filter((route) => route.name !== name),
      }));
      return { undo, said: `Removed the route @${name}, with its settings and rules` };
    },

    async exportServer({ upstream: typed }) {
      const upstream = scoped(typed);
      const set = upstream === null ? null : serverFile(context.settings(), upstream);
      if (!set || scopesOf(set).length === 1)
        throw new UserError(`Nothing is set or learned ${where(upstream)} itself.`);
      return { text: formatRuleSet(shareable(set, redactorFor(context))) };
    },

    async importServer({ text, upstream: typed }) {
      const file = parseRuleSet(text);
      const upstream = scoped(typed ?? null) ?? serverIn(file);
      const set = forServer(file, upstream);
      const undo = await context.changeSettings((settings) => withRuleSet(settings, set), importedFrom(set));
      const key = set.servers.find(({ keyVariable }) => keyVariable)?.keyVariable;
      const aside = key ? `. It names the key variable ${key}, which only you can set` : '';
      return { undo, said: `Imported the server file ${where(upstream)}${aside}` };
    },

    undo: ({ ticket }) => context.undoSettings(ticket),
  };
}
