import { mergeChoices, parseOptions, safetyOf } from '../../faults/rules';
import { messageOf } from '../../model/errors';
import { describeScope } from '../../model/rule-scope';
import { type ModelMapping, type RuleInForce, type RunChoices, sameServer } from '../../model/server';
import { destinationNamed, serverName } from '../../model/settings';
import { ownChoices, ownRule, withoutRule } from '../../servers/edits';
import { inForce } from '../../servers/layers';
import { findProfile } from '../../servers/profiles';
import type { ServerQuery, ServerRule, ServerView } from '../../service/servers';
import type { RuleBook } from '../../user-rules';
import type { ServiceContext } from '../context';

/** Whether the proxy can run a rule with these options, and what that would cost. */
function fitness({ rule: id, options }: RuleInForce, book: RuleBook): Pick<ServerRule, 'lossy' | 'problem'> {
  const rule = book.rules.find((known) => known.id === id);
  if (!rule) return { lossy: false, problem: 'There is no such rule. Its module may have gone.' };
  try {
    parseOptions(rule, options);
    return { lossy: safetyOf(rule, options) === 'lossy', problem: null };
  } catch (error) {
    return { lossy: false, problem: messageOf(error) };
  }
}

const reasonsIn = (profile: string, rule: string): string[] =>
  findProfile(profile).lines.flatMap((line) => (line.rule === rule ? [line.why] : []));

/** The model that every request gets, if the map leaves no other. */
function onlyModel([first, second]: ModelMapping[]): string | null {
  return first?.from === '*' && !first.to.includes('*') && !second ? first.to : null;
}

/** One server as the window and the command line show it. It comes from the function that the proxy asks. */
export function viewServer(
  context: ServiceContext,
  book: RuleBook,
  { upstream, model: given = null }: ServerQuery,
  run: RunChoices | null,
): ServerView {
  const settings = context.settings();
  const destination = destinationNamed(upstream, settings);
  const model = given ?? onlyModel(inForce(settings, destination, null, run).models);
  const { rules, off, ...now } = inForce(settings, destination, model, run);
  const hits = context.ruleHits(upstream);
  const applies = (item: { upstream: string | null }): boolean =>
    [null, destination.host, destination.route].some((scope) => sameServer(scope, item.upstream));

  const describe = (named: RuleInForce): ServerRule => {
    const entry = ownRule(settings, named.rule, upstream);
    const own = entry?.dormant && rules.includes(named) ? undefined : entry;
    const below = own && inForce(withoutRule(settings, named.rule, upstream), destination, model);
    const inherited = below
      ? mergeChoices([...below.rules, ...below.off]).find(({ rule }) => rule === named.rule)
      : named;
    return {
      ...named,
      ...fitness(named, book),
      on: rules.includes(named),
      own: own ? (own.options ?? {}) : null,
      inherited: inherited?.options ?? {},
      reasons: [
        ...named.why.flatMap((why) => (why.layer === 'profile' ? reasonsIn(why.profile, named.rule) : [])),
        ...(named.scope ? [`It acts ${describeScope(named.scope)}.`] : []),
      ],
      hits: hits.get(named.rule) ?? 0,
    };
  };
  const kept = settings.rules
    .filter((entry) => entry.dormant && sameServer(entry.upstream, upstream))
    .filter((entry) => ![...rules, ...off].some(({ rule }) => rule === entry.rule))
    .map(({ rule, options = {} }) => ({ rule, options, why: [] }));
  const order = book.rules.map(({ id }) => id);
  return {
    upstream,
    name: serverName(upstream, settings),
    via: destination.route ? destination.host : null,
    asked: model,
    own: ownChoices(settings, upstream),
    now,
    rules: [...rules, ...off, ...kept].map(describe).sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule)),
    profiles: settings.profiles.filter(applies),
    learned: settings.learned.filter(applies),
    keyIsSet: Boolean(now.keyVariable && process.env[now.keyVariable]),
    inRun: run !== null,
  };
}
