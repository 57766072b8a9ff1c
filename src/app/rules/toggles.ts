import type { Rule } from '../../faults/rule';
import { asFix, findRule, mergeChoices, parseOptions } from '../../faults/rules';
import { completeUrl } from '../../model/base-url';
import { maskUrl } from '../../model/credentials';
import { UserError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { type Destination, serverOf } from '../../model/server';
import { isServerFix } from '../../model/server-fix';
import { destinationNamed, type Settings, upstreamOf } from '../../model/settings';
import { scopesOf, switched, withChoices, withFix, withLearned, withProfile, withRule } from '../../servers/edits';
import { fixHolds, optionsNeeded } from '../../servers/fix-holds';
import { inForce } from '../../servers/layers';
import { findProfile } from '../../servers/profiles';
import type { FixResult, ProfileToggle, RuleToggle } from '../../service/rules';
import { loadRules } from '../../user-rules';
import type { RuleSet } from '../../user-rules/rule-set';

/** People write a URL, `@route`, `host:443` or `everywhere`. A setting holds the route's name, or the host as a URL has it. */
export function scopeOf(typed: string | null | undefined, { routes }: Pick<Settings, 'routes'>): string | null {
  const text = typed?.trim();
  if (!text || text === 'everywhere') return null;
  const name = text.replace(/^\/?@/, '');
  if (name !== text || routes.some((route) => route.name === name) || /^[a-z][\w-]*$/i.test(name)) return name;
  const host = upstreamOf(completeUrl(text) ?? '');
  if (host) return host;
  throw new UserError(`"${maskUrl(text)}" is neither a route's name nor a server's host:port.`);
}

/** The settings after a toggle. Throws a UserError for an unknown rule or options that do not fit. */
export function toggled(settings: Settings, toggle: RuleToggle, rules: Rule[]): Settings {
  const at = (layers: Settings, scope: string | null): Settings =>
    switched(layers, destinationNamed(scope, settings), toggle);
  // A rule whose module has gone can still be switched off.
  if (toggle.enabled || toggle.options || !settings.rules.some(({ rule }) => rule === toggle.rule))
    parseOptions(findRule(toggle.rule, rules), toggle.options);
  if (!toggle.enabled && toggle.upstream === undefined) return scopesOf(settings).reduce(at, settings);
  return at(settings, scopeOf(toggle.upstream, settings));
}

export function profileToggled(settings: Settings, { profile, enabled, upstream }: ProfileToggle): Settings {
  findProfile(profile);
  const scopes = !enabled && upstream === undefined ? scopesOf(settings) : [scopeOf(upstream, settings)];
  const next = scopes.reduce((layers, scope) => withProfile(layers, profile, scope, enabled), settings);
  if (!enabled && upstream && next.profiles.some((each) => each.profile === profile && each.upstream === null))
    throw new UserError(`${profile} is on everywhere. Switch it off, and then on for the servers that need it.`);
  return next;
}

/** What an import takes. A file from someone else must not choose which of this user's secrets is sent to a server. */
export const importedFrom = ({ ruleModules: _, ...set }: RuleSet): Omit<RuleSet, 'ruleModules'> => ({
  ...set,
  servers: set.servers.map(({ keyVariable: _, keyHost: __, ...server }) => server),
});

/** Adds a set's layers to the settings. Where both speak of one thing, the set counts. */
export async function withRuleSet(settings: Settings, set: RuleSet): Promise<Settings> {
  const kept = settings.formRules.filter(({ id }) => !set.formRules.some((form) => form.id === id));
  let next = { ...settings, formRules: [...kept, ...set.formRules] };
  const { rules } = await loadRules(next);
  const missing = set.rules.find(({ rule }) => !rules.some(({ id }) => id === rule));
  if (missing && set.ruleModules.length)
    throw new UserError(
      `The set uses ${missing.rule} from a module, and importing runs no code. Add ${set.ruleModules.join(', ')} first.`,
    );
  for (const { upstream, ...choices } of importedFrom(set).servers) next = withChoices(next, upstream, choices);
  for (const { profile, upstream } of set.profiles) next = withProfile(next, findProfile(profile).id, upstream, true);
  for (const { rule, options } of [...set.rules, ...set.learned.flatMap((learned) => learned.rules)])
    parseOptions(findRule(rule, rules), options);
  for (const setting of set.rules) next = withRule(next, { ...setting, upstream: scopeOf(setting.upstream, settings) });
  return set.learned.reduce(withLearned, next);
}

/** Where a fix goes. A change to a server's settings is only ever for that server, and is left out without one. */
interface FixPlaces {
  rules: Destination;
  server: Destination | null;
  model: string | null;
}

/** The settings with these findings repaired. A step that already holds changes nothing. */
export function planFix(
  findings: Pick<Finding, 'id' | 'fix'>[],
  before: Settings,
  { rules, server, model }: FixPlaces,
  lossy: boolean,
): Pick<FixResult, 'enabled' | 'skipped'> & { settings: Settings } {
  // Findings come gravest first, and of two options the later wins.
  const named = findings.flatMap(({ id, fix }) => (fix ?? []).map((step) => ({ ...step, finding: id }))).reverse();
  const wanted = named.filter((step) => lossy || !step.lossy);
  let settings = before;
  const enabled: FixResult['enabled'] = [];
  for (const step of mergeChoices(wanted).reverse()) {
    const destination = isServerFix(step) ? server : rules;
    if (!destination) continue;
    const now = inForce(settings, destination, model);
    const { finding = '' } = wanted.findLast(({ rule }) => rule === step.rule) ?? {};
    if (!fixHolds(step, now))
      settings = withFix(settings, destination, { ...step, options: optionsNeeded(step, now) }, finding);
    const on = inForce(settings, destination, model).rules.find(({ rule }) => rule === step.rule);
    const [choice = step] = on ? mergeChoices([on]) : [];
    enabled.push({ ...asFix(choice), upstream: on ? (on.why.at(-1)?.upstream ?? null) : serverOf(destination) });
  }
  const skipped = mergeChoices(named.filter((step) => !wanted.includes(step))).map(asFix);
  return { settings, enabled, skipped: skipped.reverse() };
}
