import { resolve } from 'node:path';
import type { EngineOptions } from '../../engine';
import { completeUrl, parseBaseUrl } from '../../model/base-url';
import { type Settings, upstreamOf } from '../../model/settings';
import type { Overrides } from './layers';

const whole = (typed: string | undefined, what: string): string | undefined =>
  typed && (completeUrl(typed) ?? parseBaseUrl(typed, what).href);

/** What an engine's options lay over the saved settings. */
export function overridesOf(options: EngineOptions): Overrides {
  const {
    rules = [],
    profiles = [],
    ruleSet,
    api,
    models,
    auto,
    intercept,
    upstream,
    upstreamProxy,
    ofOneRun,
  } = options;
  const chosen = [...(ruleSet?.rules ?? []), ...rules.map((choice) => ({ ...choice, upstream: null }))];
  // Of two choices of one rule for one place, the later counts.
  const distinct = new Map(chosen.map((setting) => [`${setting.rule} ${setting.upstream}`, setting]));
  const given = Object.entries({ api, models, auto: ofOneRun ? auto : undefined }).filter(([, value]) => value);
  // Other runs may join this engine, so one run's choices reach no further than its own upstream.
  const forUpstream = given.length > 0 && (upstream || !ofOneRun) ? Object.fromEntries(given) : undefined;
  const profiled = options.profilesOfUpstream && upstream ? upstreamOf(upstream) : null;
  return {
    ...ruleSet,
    servers: [...(ruleSet?.servers ?? []), ...(auto && !ofOneRun ? [{ upstream: null, auto }] : [])],
    forUpstream,
    profiles: [...(ruleSet?.profiles ?? []), ...profiles.map((profile) => ({ profile, upstream: profiled }))],
    rules: [...distinct.values()],
    intercept,
    upstream: whole(upstream, 'The upstream'),
    upstreamProxy: whole(upstreamProxy, 'The upstream proxy'),
    upstreamCa: options.upstreamCa && resolve(options.upstreamCa),
  };
}

/** Gives the options that describe the upstream to that server, or to every server if there is no upstream. */
export function placed({ forUpstream, ...overrides }: Overrides, saved: Settings): Overrides {
  if (!forUpstream) return overrides;
  const url = overrides.upstream ?? saved.upstream;
  return {
    ...overrides,
    servers: [...(overrides.servers ?? []), { ...forUpstream, upstream: url && upstreamOf(url) }],
  };
}
