import type { ActiveRule, Rule } from '../faults/rule';
import { activate, builtInRules } from '../faults/rules';
import { orElse, UserError } from '../model/errors';
import type { ScopedChoice } from '../model/rule-scope';
import type { Settings } from '../model/settings';
import { ruleFromForm } from './form-rule';
import { type LoadedModule, loadModule } from './module';

/** The built-in rules and the user's own, which run after them. */
export class RuleBook {
  constructor(
    readonly rules: Rule[],
    readonly modules: LoadedModule[],
  ) {}

  moduleOf(rule: Rule): LoadedModule | undefined {
    return this.modules.find(({ rules }) => rules.includes(rule));
  }

  /** The chosen rules in the order in which they run. One that has gone, or whose options no longer fit, is skipped. */
  active(choices: ScopedChoice[]): ActiveRule[] {
    const chosen = choices.flatMap((choice) => orElse(() => activate([choice], this.rules), []));
    return this.rules.flatMap((rule) => chosen.findLast((active) => active.rule === rule) ?? []);
  }
}

/** Throws a UserError for a form rule that cannot work. A module that does not load is listed with its error. */
export async function loadRules({
  formRules,
  ruleModules,
}: Pick<Settings, 'formRules' | 'ruleModules'>): Promise<RuleBook> {
  const rules = [...builtInRules];
  const add = (added: Rule[]): string | null => {
    const taken = added.find(({ id }, at) => [...rules, ...added.slice(0, at)].some((rule) => rule.id === id));
    if (!taken) rules.push(...added);
    return taken ? `There already is a rule called ${taken.id}.` : null;
  };
  const clash = add(formRules.map(ruleFromForm));
  if (clash) throw new UserError(clash);
  const modules = (await Promise.all(ruleModules.map(loadModule))).map((module) => {
    const error = add(module.rules);
    return error ? { path: module.path, rules: [], error } : module;
  });
  return new RuleBook(rules, modules);
}
