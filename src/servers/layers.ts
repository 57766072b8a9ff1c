import { isDeepStrictEqual } from 'node:util';
import { mergeChoices } from '../faults/rules';
import type { Api } from '../model/capture';
import { mappedModel, matchModel } from '../model/model-map';
import type { ScopedChoice } from '../model/rule-scope';
import {
  type Destination,
  type InForce,
  isServerApi,
  type Learned,
  type RuleInForce,
  type RuleSetting,
  type RunChoices,
  type ServerChoices,
  type ServerLayers,
  sameServer,
  type Why,
} from '../model/server';
import { upstreamOf } from '../model/settings';
import { profiles } from './profiles';

/** What one layer says. */
interface Layer extends ServerChoices {
  why: Why;
  rules?: (ScopedChoice & { enabled?: false })[];
  /** It counts only for this model. */
  onlyFor?: string | null;
  lacks?: Learned['lacks'];
  lossless?: true;
  profiles?: string[];
}

const rulesOfProfile = (name: string): ScopedChoice[] => profiles.find(({ id }) => id === name)?.rules ?? [];

const learnedLayer = ({ id, upstream, model, rules, api, lossless, lacks, basePath }: Learned): Layer => ({
  why: { layer: 'learned', upstream, id, model },
  onlyFor: model,
  rules,
  api,
  lossless,
  lacks,
  basePath,
});

/** The layers of these scopes, lowest first. */
function layersOf(settings: ServerLayers, scopes: (string | null)[]): Layer[] {
  const within = <Item extends { upstream: string | null }>(items: Item[]): Item[] =>
    scopes.flatMap((scope) => items.filter(({ upstream }) => sameServer(upstream, scope)));
  const learned = within(settings.learned);
  return [
    ...within(settings.profiles).map(
      ({ profile, upstream }): Layer => ({
        why: { layer: 'profile', upstream, profile },
        profiles: [profile],
        rules: rulesOfProfile(profile),
      }),
    ),
    ...learned.filter(({ model }) => model === null).map(learnedLayer),
    ...learned.filter(({ model }) => model !== null).map(learnedLayer),
    ...within(settings.servers).map(
      ({ upstream, ...choices }): Layer => ({ ...choices, why: { layer: 'own', upstream } }),
    ),
    ...within(settings.rules)
      .filter(({ dormant }) => !dormant)
      .map(
        ({ upstream, finding, inherit: _, ...rule }): Layer => ({
          why: finding ? { layer: 'fix', upstream, finding } : { layer: 'own', upstream },
          rules: [rule],
        }),
      ),
  ];
}

/** Without the entries that one for a narrower scope does not inherit from. `scopes` are the widest first. */
function inherited(rules: RuleSetting[], scopes: (string | null)[]): RuleSetting[] {
  const depthOf = ({ upstream }: RuleSetting): number => scopes.findIndex((scope) => sameServer(upstream, scope));
  const alone = rules.filter(({ inherit, dormant }) => inherit === false && !dormant);
  return rules.filter((entry) => !alone.some((own) => own.rule === entry.rule && depthOf(own) > depthOf(entry)));
}

function runLayer(
  { upstream, api, models, auto, profiles = [], rules = [] }: RunChoices,
  { host, route }: Destination,
): Layer {
  const isItsServer = route === null && (!upstream || sameServer(upstreamOf(upstream), host));
  return {
    why: { layer: 'run', upstream: null },
    auto,
    profiles,
    rules: [...profiles.flatMap(rulesOfProfile), ...rules],
    ...(isItsServer && { api, models }),
  };
}

/**
 * The highest layer that names a rule switches it. Options come from every layer that has it on, and a scope
 * holds only if they all agree on it. The user's options for a server say nothing about the scope.
 */
function rulesOf(layers: Layer[]): Pick<InForce, 'rules' | 'off'> {
  const on = new Map<string, RuleInForce>();
  const off = new Map<string, RuleInForce>();
  for (const { why, rules = [] } of layers) {
    for (const { rule, options, scope: own, enabled } of rules) {
      const below = on.get(rule);
      const scope = options && why.layer === 'own' && why.upstream !== null ? below?.scope : own;
      const [merged] = mergeChoices([below ?? { rule }, { rule, options }]);
      off.delete(rule);
      (enabled === false ? off : on).set(rule, {
        rule,
        options: merged?.options ?? {},
        ...(scope && (!below || isDeepStrictEqual(below.scope, scope)) && { scope }),
        why: [...(below?.why ?? []), why],
      });
    }
  }
  return { rules: [...on.values()].filter(({ rule }) => !off.has(rule)), off: [...off.values()] };
}

/**
 * What is on for a server and a model, with which options, and why:
 *
 *     everywhere  <  its profile  <  learned  <  fixes and the user's own choices  <  the options of a run
 *
 * `asked` is the model as the client names it. Without one, the answer is what holds for every model.
 */
export function inForce(
  settings: ServerLayers,
  { host, route, api: askedIn }: Destination,
  asked: string | null = null,
  run: RunChoices | null = null,
): InForce {
  const scopes = [...new Set([host, route])].filter((scope) => scope !== null);
  const isAsked = (api?: Api): boolean => !api || !askedIn || !isServerApi(askedIn) || api === askedIn;
  const learned = settings.learned.filter((lesson) => isAsked(lesson.askedIn));
  const counted = { ...settings, learned, rules: inherited(settings.rules, [null, ...scopes]) };
  const all = [
    ...layersOf(counted, [null]),
    ...layersOf(counted, scopes),
    ...(run ? [runLayer(run, { host, route })] : []),
  ];

  const mapping = all.findLast(({ models }) => models?.length);
  const models = mapping?.models ?? [];
  const model = asked === null ? null : mappedModel(models, asked);

  const layers = all.filter(({ onlyFor }) => !onlyFor || onlyFor === model);
  const apiOf = ({ modelApis, api }: Layer): Layer['api'] =>
    modelApis?.find((each) => model !== null && matchModel(each.model, model))?.api ?? api;
  const speaking = layers.findLast(apiOf);
  const api = speaking && apiOf(speaking);
  const auto = layers.findLast((layer) => layer.auto);
  // A key belongs to one server, so it is never taken from "everywhere".
  const key = layers.findLast(
    ({ keyVariable, keyHost, why }) => keyVariable && why.upstream !== null && (!keyHost || sameServer(keyHost, host)),
  );
  const named = layers.flatMap((layer) => layer.profiles ?? []);
  const hasLocalModels = profiles.some(({ id, localModels }) => localModels && named.includes(id));
  const translations = all.flatMap(({ lacks, api }) => (lacks && api ? [[lacks, api]] : []));
  const correcting = layers.filter(({ basePath }) => basePath).reverse();

  return {
    model,
    models,
    api: api && api !== 'client' ? api : null,
    ...(speaking?.lacks && { lacking: layers.flatMap(({ lacks }) => lacks ?? []) }),
    ...(speaking?.lossless && auto?.auto === 'lossless' && { refusesLosses: true }),
    ...(!speaking && translations.length > 0 && { learnedApis: Object.fromEntries(translations) }),
    ...(hasLocalModels && { hasLocalModels }),
    auto: auto?.auto ?? 'off',
    keyVariable: key?.keyVariable ?? null,
    paths: correcting.flatMap(({ basePath }) => basePath ?? []),
    ...rulesOf(layers),
    variesByModel: models.length > 0 || all.some(({ onlyFor, modelApis }) => onlyFor || modelApis?.length),
    why: {
      api: speaking?.why,
      auto: auto?.why,
      keyVariable: key?.why,
      basePath: correcting[0]?.why,
      models: mapping?.why,
    },
  };
}

/** How many different rules these layers switch on, wherever. */
export function countRules({ profiles, learned, rules }: ServerLayers): number {
  const on = [
    ...profiles.flatMap(({ profile }) => rulesOfProfile(profile)),
    ...learned.flatMap((lesson) => lesson.rules),
    ...rules.filter(({ enabled }) => enabled !== false),
  ];
  return new Set(on.map(({ rule }) => rule)).size;
}
