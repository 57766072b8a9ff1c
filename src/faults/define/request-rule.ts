import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import type { JsonObject } from '../../model/json';
import type { Check, Report } from '../check';
import { type Examples, ruleExamples, type TitledExample, titled } from '../examples/constraints';
import type { Fault } from '../fault';
import type { Rule } from '../rule';
import { blame, type Found, type Seen, type Verdict } from './repairs';
import { type CheckSpec, defineCheck, defineRequestCheck, type RequestCheck } from './request-check';

/** By default it blames the places that its rule would change. */
export interface RuleFinding<Options = JsonObject> extends Omit<RequestCheck, 'apis' | 'find'>, Omit<Verdict, 'ahead'> {
  /** The options that this exchange calls for. Null when the server's words turn out to mean something else. */
  options?(seen: Seen): Partial<Options> | null;
  /** What goes ahead of the repair in the fix, whether or not this request shows a need for it. */
  preferred?(seen: Seen): RuleChoice[];
  /** In the place of those two and of the verdict, for a finding that has more to weigh. */
  find?(seen: Seen, rule: Rule): Found | null;
}

/** For a fault that the server's words alone do not tell. `fix` is its rule. */
interface ExchangeFinding extends Omit<CheckSpec, 'apis' | 'run'> {
  run(subject: Subject, fix: RuleChoice[]): Report[];
}

interface RequestRuleSpec<Options extends JsonObject> extends Omit<Rule<Options>, 'safety' | 'examples'> {
  /** By default, safe. */
  safety?: Rule<Options>['safety'];
  finding?: RuleFinding<Options> | ExchangeFinding;
  /** Its tests, its entry in the reference and its probe. One with a `refusal` or with `finds` tests the finding too. */
  examples: Examples;
}

export interface RequestFault extends Fault {
  rule: Rule;
  examples: TitledExample[];
}

function search(seen: Seen, rule: Rule, finding: RuleFinding): Found | null {
  if (finding.find) return finding.find(seen, rule);
  const options = finding.options ? finding.options(seen) : {};
  const found = options && blame(seen, [[rule, options]], finding);
  return found && { ...found, fix: [...(finding.preferred?.(seen) ?? []), ...(found.fix ?? [])] };
}

function checkOf(rule: Rule, finding: RuleFinding | ExchangeFinding, examples: TitledExample[]): Check {
  const { id, apis } = rule;
  return 'run' in finding
    ? defineCheck({ ...finding, apis, run: (subject) => finding.run(subject, [{ rule: id }]) }, examples)
    : defineRequestCheck({ ...finding, apis, find: (seen) => search(seen, rule, finding) }, examples);
}

/** A rule that edits the body, with its finding. Where the Prompt shows the fault, write a constraint. */
export function defineRequestRule<Options extends JsonObject = JsonObject>(
  spec: RequestRuleSpec<Options>,
): RequestFault {
  const { finding, ...described } = spec;
  const examples = titled(spec.examples, spec.apis);
  const rule: Rule<Options> = {
    safety: 'safe',
    ...described,
    // Written out only when they are shown or tested.
    get examples() {
      return ruleExamples(rule, examples);
    },
  };
  return { rule, examples, rules: [rule], checks: finding ? [checkOf(rule, finding, examples)] : [] };
}
