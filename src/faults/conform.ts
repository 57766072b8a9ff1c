import type { Prompt } from '../model/prompt';
import type { ActiveRule, Breach, RuleRequest } from './rule';

/** The constraints of one server, in the order in which their repairs run. */
export type Shape = ActiveRule[];

/** One repair that was made. */
export interface Step {
  active: ActiveRule;
  before: Prompt;
  breaches: Breach[];
}

interface Conformed {
  /** The very same object when nothing was broken. */
  prompt: Prompt;
  steps: Step[];
  /** Constraints that threw, or that could not be made to hold beside the others. */
  failures: { active: ActiveRule; error: unknown }[];
}

/** A repair may break another constraint once or twice. One that is needed more often is being undone. */
const MOST_REPAIRS = 4;

/** Repairs a prompt until all constraints of the shape hold together. `request` is what it was read from. */
export function conform(original: Prompt, shape: Shape, request: RuleRequest): Conformed {
  const result: Conformed = { prompt: original, steps: [], failures: [] };

  /** Whether the constraint needed its repair. */
  function enforce(active: ActiveRule): boolean {
    const { constraint } = active.rule;
    if (!constraint || result.failures.some((failure) => failure.active === active)) return false;
    const context = { ...request, options: active.options };
    const before = result.prompt;
    try {
      const breaches = constraint.find(before, context);
      if (breaches.length === 0) return false;
      if (result.steps.filter((step) => step.active === active).length === MOST_REPAIRS)
        throw new Error('Its repair does not last beside the other rules.');
      result.prompt = constraint.repair(before, breaches, context);
      result.steps.push({ active, before, breaches });
      return true;
    } catch (error) {
      result.failures.push({ active, error });
      return false;
    }
  }

  // Round and round, until every constraint has held since the last repair.
  for (let at = 0, holding = 0; holding < shape.length; at = (at + 1) % shape.length) {
    holding = enforce(shape[at] as ActiveRule) ? 0 : holding + 1;
  }
  return result;
}
