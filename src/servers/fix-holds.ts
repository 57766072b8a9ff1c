import { isDeepStrictEqual } from 'node:util';
import { findRule, mergeChoices, parseOptions } from '../faults/rules';
import { orElse } from '../model/errors';
import type { RuleChoice } from '../model/finding';
import type { JsonObject } from '../model/json';
import { mappedModel } from '../model/model-map';
import type { InForce } from '../model/server';
import { isServerFix } from '../model/server-fix';

const withDefaults = ({ rule, options = {} }: RuleChoice): JsonObject =>
  orElse(() => parseOptions(findRule(rule), options), options);

/**
 * The options that a step needs. One that names none means the rule as it comes, so where the user or a profile has
 * chosen otherwise, it needs the defaults back. What another fix or a lesson chose was needed too, and stays.
 */
export function optionsNeeded(step: RuleChoice, now: InForce): JsonObject {
  const named = [...now.rules, ...now.off].find(({ rule }) => rule === step.rule);
  const wasNeeded = ['fix', 'learned'].includes(named?.why.at(-1)?.layer ?? '');
  if (!named || wasNeeded || Object.keys(step.options ?? {}).length > 0) return step.options ?? {};
  const changed = Object.entries(withDefaults(step)).filter(
    ([name, value]) => typeof value !== 'object' && name in named.options && named.options[name] !== value,
  );
  return Object.fromEntries(changed);
}

/** Whether the proxy now does what this step of a fix asks. */
export function fixHolds(step: RuleChoice, now: InForce): boolean {
  if (isServerFix(step)) {
    const { rule, options } = step;
    if (rule === 'translate') return now.api === options.api && !now.lacking;
    if (rule === 'map-model') return mappedModel(now.models, options.from) === options.to;
    return now.paths.some(({ from, to }) => from === options.from && to === options.to);
  }
  const on = now.rules.find(({ rule }) => rule === step.rule);
  if (!on || on.scope) return false;
  const has = { rule: on.rule, options: withDefaults(on) };
  const [needs] = mergeChoices([has, { rule: on.rule, options: optionsNeeded(step, now) }]);
  return isDeepStrictEqual(needs?.options ?? {}, has.options);
}
