import { UsageError } from '../model/errors';
import type { Fix, RuleChoice } from '../model/finding';
import type { JsonObject } from '../model/json';
import { distinctBy } from '../model/lists';
import type { ScopedChoice } from '../model/rule-scope';
import { isServerFix } from '../model/server-fix';
import { unknownName } from '../model/suggest';
import { faults } from './registry';
import type { ActiveRule, Rule, Safety } from './rule';

/** In the order in which they run. */
export const builtInRules: Rule[] = faults.flatMap(({ rules }) => rules);

export function findRule(id: string, rules: Rule[] = builtInRules): Rule {
  const found = rules.find((rule) => rule.id === id);
  if (found) return found;
  const ids = rules.map((rule) => rule.id);
  throw new UsageError(unknownName('rule', id, ids, '`midstream rules` lists them.'));
}

/** The options with their defaults filled in. */
export function parseOptions(rule: Rule, options: JsonObject = {}): JsonObject {
  const parsed = rule.options?.safeParse(options) ?? { success: true, data: {} as JsonObject };
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) => [...issue.path, issue.message].map(String).join(': '));
    throw new UsageError(`The options do not fit ${rule.id}. ${problems.join('; ')}`);
  }
  const stray = Object.keys(options).find((key) => options[key] !== undefined && !(key in parsed.data));
  if (stray === undefined) return parsed.data;
  const known = Object.keys(parsed.data);
  throw new UsageError(
    unknownName(`option of ${rule.id} called`, stray, known, `It takes ${known.join(', ') || 'none'}.`),
  );
}

/** The chosen rules in list order. Of two choices of one rule, the later counts. */
export function activate(choices: ScopedChoice[], rules: Rule[] = builtInRules): ActiveRule[] {
  const chosen = new Map(choices.map((choice) => [findRule(choice.rule, rules), choice]));
  return rules.flatMap((rule) => {
    const choice = chosen.get(rule);
    return choice ? { rule, options: parseOptions(rule, choice.options), scope: choice.scope } : [];
  });
}

export function safetyOf(rule: Rule, options?: JsonObject): Safety {
  return typeof rule.safety === 'function' ? rule.safety(parseOptions(rule, options)) : rule.safety;
}

export function asFix(choice: RuleChoice): Fix {
  if (isServerFix(choice)) return { ...choice, lossy: false };
  return { ...choice, lossy: safetyOf(findRule(choice.rule), choice.options) === 'lossy' };
}

export const isLossy = (steps: RuleChoice[] = []): boolean => steps.some((step) => asFix(step).lossy);

/** What loses nothing comes first, and otherwise the order stays. */
export const mildestFirst = <Item>(items: Item[], stepsOf: (item: Item) => RuleChoice[] | undefined): Item[] =>
  items.toSorted((a, b) => Number(isLossy(stepsOf(a))) - Number(isLossy(stepsOf(b))));

/** One choice a rule. Later options win, except that lists are joined. */
export function mergeChoices(choices: RuleChoice[]): RuleChoice[] {
  const merged = new Map<string, JsonObject>();
  for (const { rule, options } of choices) {
    const into = { ...merged.get(rule) };
    for (const [key, value] of Object.entries(options ?? {})) {
      const old = into[key];
      const both = Array.isArray(old) && Array.isArray(value) ? [...old, ...value] : null;
      into[key] = both ? distinctBy(both, (item) => JSON.stringify(item)) : value;
    }
    merged.set(rule, into);
  }
  return [...merged].map(([rule, options]) => (Object.keys(options).length ? { rule, options } : { rule }));
}
