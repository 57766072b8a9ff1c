import { z } from 'zod';
import { decodeCapture } from '../../apis';
import { identifyServer } from '../../faults/identify-server';
import type { Rule } from '../../faults/rule';
import { asFix, builtInRules, mergeChoices, safetyOf } from '../../faults/rules';
import { orElse } from '../../model/errors';
import type { JsonObject } from '../../model/json';
import { type RuleSetting, sameServer } from '../../model/server';
import { destinationNamed, destinationOf, type Settings, upstreamOf } from '../../model/settings';
import { scopesOf } from '../../servers/edits';
import { inForce } from '../../servers/layers';
import { profiles } from '../../servers/profiles';
import type { RuleCatalogue, RuleInfo } from '../../service/rules';
import type { RuleBook } from '../../user-rules';
import type { ServiceContext } from '../context';

const EXCHANGES_FOR_SUGGESTIONS = 100;

/** The page lists the rules again whenever one has acted, and making these is most of that work. */
const schemas = new WeakMap<Rule, JsonObject>();

function optionsSchemaOf(rule: Rule): JsonObject {
  // A user's module may use a schema with no JSON form.
  const make = (): JsonObject => z.toJSONSchema(rule.options ?? z.object({}), { io: 'input' }) as JsonObject;
  const schema = schemas.get(rule) ?? orElse(make, {});
  schemas.set(rule, schema);
  return schema;
}

function describeRule(rule: Rule, book: RuleBook, settings: RuleSetting[]): Omit<RuleInfo, 'hits' | 'failure'> {
  const { id, title, description, group, apis } = rule;
  const fromModule = book.modules.some((module) => module.rules.includes(rule));
  return {
    id,
    title,
    description,
    group,
    apis,
    // A user's module may have changed under its saved options.
    safety: orElse(() => safetyOf(rule, settings[0]?.options), 'lossy'),
    optionsSchema: optionsSchemaOf(rule),
    legs: [
      ...(rule.request || rule.refuseUpgrade ? (['request'] as const) : []),
      ...(rule.reply ? (['reply'] as const) : []),
    ],
    origin: builtInRules.includes(rule) ? 'built-in' : fromModule ? 'module' : 'form',
    enabled: settings.length > 0,
    settings,
  };
}

/** Each rule at each place whose own layers have it on, with the options in force there. */
function placesOn(settings: Settings): RuleSetting[] {
  return scopesOf(settings).flatMap((upstream) => {
    const models = settings.learned.filter((learned) => learned.upstream === upstream).map(({ model }) => model);
    const unmapped = { ...settings, servers: [] };
    const on = [...new Set([...models, null])]
      .flatMap((model) => inForce(unmapped, destinationNamed(upstream, settings), model).rules)
      .filter(({ why }) => why.some((each) => sameServer(each.upstream, upstream)));
    return mergeChoices(on).map((choice) => ({ ...choice, upstream }));
  });
}

export function createCatalogue(context: ServiceContext): (book: RuleBook) => Promise<RuleCatalogue> {
  /** By upstream: what its latest exchange showed. A server that has been recognised is not read again. */
  const servers = new Map<string, { exchange: number; found: ReturnType<typeof identifyServer> }>();

  async function suggestions(): Promise<RuleCatalogue['suggestions']> {
    const { exchanges } = await context.captures.listExchanges({ limit: EXCHANGES_FOR_SUGGESTIONS });
    const answered = exchanges.filter(
      ({ api, outcome, status }) => api !== 'http' && outcome !== 'open' && status !== null,
    );
    const latest = new Map(answered.map((exchange) => [exchange.route ?? upstreamOf(exchange.url), exchange]));
    const isThere = ({ route }: { route: string | null }): boolean =>
      route === null || context.settings().routes.some(({ name }) => name === route);
    return [...latest]
      .filter(([, exchange]) => isThere(exchange))
      .flatMap(([upstream, { id, url, route }]) => {
        let server = servers.get(upstream);
        if (!server?.found && server?.exchange !== id)
          server = { exchange: id, found: orElse(() => identifyServer(decodeCapture(context.load(id))), null) };
        servers.set(upstream, server);
        const { found } = server;
        const now = inForce(context.settings(), destinationOf({ url, route }));
        const on = [...now.rules, ...now.off].map(({ rule }) => rule);
        const lacking = profiles.find(({ id }) => id === found?.profile)?.rules.some(({ rule }) => !on.includes(rule));
        return found && lacking ? [{ ...found, upstream }] : [];
      });
  }

  return async (book) => {
    const [hits, failures] = [context.ruleHits(), context.ruleFailures()];
    const on = placesOn(context.settings());
    const settingsOf = (id: string): RuleSetting[] => on.filter(({ rule }) => rule === id);
    return {
      rules: book.rules.map((rule) => ({
        ...describeRule(rule, book, settingsOf(rule.id)),
        hits: hits.get(rule.id) ?? 0,
        failure: failures.get(rule.id) ?? null,
      })),
      profiles: profiles.map(({ id, title, verified, rules }) => ({ id, title, verified, rules: rules.map(asFix) })),
      suggestions: await suggestions(),
      modules: book.modules.map(({ path, rules, error }) => ({ path, rules: rules.map(({ id }) => id), error })),
    };
  };
}
