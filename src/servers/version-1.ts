import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../model/json';
import { upstreamOf } from '../model/settings';

const optionsOf = (entry: Json | undefined): JsonObject => asObject(asObject(entry).options);

/**
 * The rules of a settings file or a rule set of version 1, so that each has the options that it had then. Options did
 * not add up: a server's entry replaced the one for everywhere, and of a route's and its host's the later counted.
 */
export function rulesFromVersion1({ rules, routes }: JsonObject): Json | undefined {
  if (!Array.isArray(rules)) return rules;
  return rules.map((entry) => {
    if (!isObject(entry) || !entry.upstream) return entry;
    const ofRule = rules.map(asObject).filter(({ rule }) => rule === entry.rule);
    const route = asArray(routes).find((each) => asObject(each).name === entry.upstream);
    const places = [entry.upstream, upstreamOf(asString(asObject(route).url) ?? '')];
    const options = optionsOf(ofRule.findLast(({ upstream }) => upstream && places.includes(upstream)));
    const addsNothing = (other: JsonObject): boolean =>
      Object.entries(optionsOf(other)).every(([name, value]) => isDeepStrictEqual(value, options[name]));
    const isSame = ofRule.every(addsNothing) && isDeepStrictEqual(options, optionsOf(entry));
    return isSame ? entry : { ...entry, options, inherit: false };
  });
}
