// Each function gives the lists that one change leaves. None touches another server's entry or another layer.

import { mergeChoices } from '../faults/rules';
import type { RuleChoice } from '../model/finding';
import type { JsonObject } from '../model/json';
import {
  type ChoicesPatch,
  type Destination,
  type Learned,
  type RuleSetting,
  type ServerChoices,
  type ServerLayers,
  sameServer,
  serverOf,
} from '../model/server';
import { isServerFix, type ServerFix } from '../model/server-fix';
import { inForce } from './layers';

type Scope = string | null;

export const ownRule = ({ rules }: ServerLayers, rule: string, upstream: Scope): RuleSetting | undefined =>
  rules.find((setting) => setting.rule === rule && sameServer(setting.upstream, upstream));

export const ownChoices = ({ servers }: ServerLayers, upstream: Scope): ServerChoices => {
  const { upstream: _, ...choices } = servers.find((server) => sameServer(server.upstream, upstream)) ?? {};
  return choices;
};

/** Leaves the rule to the layers below. */
export function withoutRule<Layers extends ServerLayers>(layers: Layers, rule: string, upstream: Scope): Layers {
  const own = ownRule(layers, rule, upstream);
  return { ...layers, rules: layers.rules.filter((setting) => setting !== own) };
}

export function withRule<Layers extends ServerLayers>(layers: Layers, { options, ...setting }: RuleSetting): Layers {
  const entry = options && Object.keys(options).length ? { ...setting, options } : setting;
  return { ...layers, rules: [...withoutRule(layers, setting.rule, setting.upstream).rules, entry] };
}

const inheritanceOf = (own?: RuleSetting): Pick<RuleSetting, 'inherit'> =>
  own?.inherit === false ? { inherit: false } : {};

/** Switches a rule in the user's own layer. Without `options` it keeps those that it has there. */
export function switched<Layers extends ServerLayers>(
  layers: Layers,
  destination: Destination,
  { rule, enabled, options }: { rule: string; enabled: boolean; options?: JsonObject },
): Layers {
  const upstream = serverOf(destination);
  const own = ownRule(layers, rule, upstream);
  const bare = withoutRule(layers, rule, upstream);
  const forOneModel = layers.learned.some(
    (learned) =>
      learned.model !== null &&
      [destination.host, destination.route].some((scope) => sameServer(scope, learned.upstream)) &&
      learned.rules.some((choice) => choice.rule === rule),
  );
  const below = inForce(bare, destination).rules.find((each) => each.rule === rule);
  const onBelow = below !== undefined;
  const kept = options ?? (own?.dormant && onBelow ? {} : (own?.options ?? {}));
  // Switching back to what the layers below say leaves no trace, so that they decide again.
  const sameAsBelow = enabled ? onBelow && own?.enabled === false : !onBelow && !forOneModel;
  if (sameAsBelow && Object.keys(kept).length === 0 && own?.inherit !== false) return bare;
  return withRule(layers, {
    rule,
    options: kept,
    upstream,
    ...inheritanceOf(own),
    // The fix has lifted that scope, and must go on doing so.
    ...(below?.scope && own?.finding && { finding: own.finding }),
    ...(!enabled && { enabled, ...(sameAsBelow && { dormant: true }) }),
  });
}

export function withProfile<Layers extends ServerLayers>(
  layers: Layers,
  profile: string,
  upstream: Scope,
  enabled: boolean,
): Layers {
  const others = layers.profiles.filter((each) => each.profile !== profile || !sameServer(each.upstream, upstream));
  return { ...layers, profiles: enabled ? [...others, { profile, upstream }] : others };
}

export function withChoices<Layers extends ServerLayers>(layers: Layers, upstream: Scope, patch: ChoicesPatch): Layers {
  const given = Object.entries(patch).filter(([, value]) => value !== undefined);
  const chosen = Object.entries({ ...ownChoices(layers, upstream), ...Object.fromEntries(given) }).filter(
    ([, value]) => value !== null && !(Array.isArray(value) && value.length === 0),
  );
  const others = layers.servers.filter((server) => !sameServer(server.upstream, upstream));
  return { ...layers, servers: chosen.length ? [...others, { upstream, ...Object.fromEntries(chosen) }] : others };
}

function choicesForFix({ rule, options }: ServerFix, own: ServerChoices, now: ServerChoices): ChoicesPatch {
  if (rule === 'correct-path') return { basePath: options };
  if (rule === 'map-model')
    return { models: [options, ...(now.models ?? []).filter(({ from }) => from !== options.from)] };
  const { api, model } = options;
  if (!model) return { api };
  return { modelApis: [{ model, api }, ...(own.modelApis ?? []).filter((each) => each.model !== model)] };
}

/** Adds one step of a finding's fix to what the user has chosen for this server. */
export function withFix<Layers extends ServerLayers>(
  layers: Layers,
  destination: Destination,
  step: RuleChoice,
  finding: string,
): Layers {
  const upstream = serverOf(destination);
  if (isServerFix(step)) {
    const { models } = inForce(layers, destination);
    return withChoices(layers, upstream, choicesForFix(step, ownChoices(layers, upstream), { models }));
  }
  const own = ownRule(layers, step.rule, upstream);
  const [merged] = mergeChoices(own && !own.dormant ? [own, step] : [step]);
  return withRule(layers, { rule: step.rule, options: merged?.options, upstream, finding, ...inheritanceOf(own) });
}

/** The same lesson, learned again, keeps its first refusal. */
export function withLearned<Layers extends ServerLayers>(layers: Layers, entry: Learned): Layers {
  const lessonOf = ({ model, askedIn, rules, api, lossless, lacks, basePath }: Learned): string =>
    JSON.stringify([model, askedIn, rules, api, lossless, lacks, basePath]);
  const same = (known: Learned): boolean =>
    sameServer(known.upstream, entry.upstream) && lessonOf(known) === lessonOf(entry);
  const first = layers.learned.find(same);
  // It still moves to the top, above anything that has contradicted it since.
  return { ...layers, learned: [...layers.learned.filter((known) => !same(known)), first ?? entry] };
}

/** Everywhere, and then each server that any layer names. */
export function scopesOf({ servers, profiles, learned, rules }: ServerLayers): Scope[] {
  const named = [null, ...[...servers, ...profiles, ...learned, ...rules].map(({ upstream }) => upstream)];
  return [...new Set(named)].filter((scope, at, all) => all.findIndex((other) => sameServer(other, scope)) === at);
}
