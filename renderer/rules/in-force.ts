import type { RuleChoice } from '../../src/model/finding';
import { asObject, isObject, type Json } from '../../src/model/json';
import { upstreamOf } from '../../src/model/settings';
import type { RuleInfo } from '../../src/service/rules';

/** A list or a map that has more in it than was asked for still does what was asked. */
function covers(have: Json | undefined, want: Json | undefined): boolean {
  if (Array.isArray(want)) return Array.isArray(have) && want.every((item) => have.some((held) => covers(held, item)));
  if (isObject(want)) return Object.entries(want).every(([key, value]) => covers(asObject(have)[key], value));
  return have === want;
}

export function defaultsOf({ optionsSchema }: RuleInfo): Record<string, Json | undefined> {
  return Object.fromEntries(
    Object.entries(asObject(optionsSchema.properties)).map(([name, schema]) => [name, asObject(schema).default]),
  );
}

/** Whether a rule is on with these options, everywhere or in one of `places`. */
export function isOnIn(rules: RuleInfo[], { rule, options = {} }: RuleChoice, places: (string | null)[]): boolean {
  const info = rules.find(({ id }) => id === rule);
  if (!info) return false;
  return info.settings.some(
    (setting) =>
      [null, ...places].includes(setting.upstream) && covers({ ...defaultsOf(info), ...setting.options }, options),
  );
}

/** Whether the next request to an exchange's server would get this rule. */
export function isInForce(
  rules: RuleInfo[],
  choice: RuleChoice,
  exchange: { url: string; route: string | null },
): boolean {
  return isOnIn(rules, choice, [exchange.route, upstreamOf(exchange.url)]);
}
