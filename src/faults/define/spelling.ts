import type { JsonObject } from '../../model/json';
import { type Examples, ruleExamples, titled } from '../examples/constraints';
import type { Fault } from '../fault';
import type { Rule } from '../rule';
import { checksOf, type OwnFinding, type RuleFinding } from './request-check';

interface SpellingSpec<Options extends JsonObject> extends Omit<Rule<Options>, 'safety' | 'examples'> {
  /** By default, safe. */
  safety?: Rule<Options>['safety'];
  finding?: RuleFinding<Options> | OwnFinding;
  examples: Examples;
}

/** A fault that the Prompt does not show, so its rule edits the body. A request has it wherever the rule would edit. */
export function defineSpelling<Options extends JsonObject = JsonObject>(
  spec: SpellingSpec<Options>,
): Fault & { rule: Rule } {
  const { finding, ...described } = spec;
  const examples = titled(spec.examples, spec.apis);
  const rule: Rule<Options> = {
    safety: 'safe',
    ...described,
    get examples() {
      return ruleExamples(rule, examples);
    },
  };
  return { rule, rules: [rule], checks: checksOf(rule, finding, examples) };
}
