import type { Check } from './check';
import type { Rule } from './rule';

/** One thing that goes wrong between a client and a server: how it is seen, and how it is repaired. */
export interface Fault {
  checks: Check[];
  rules: Rule[];
}

/** A finding that has no repair of its own. */
export const checkOnly = (check: Check): Fault => ({ checks: [check], rules: [] });

/** Says how a fault's checks treat a translated exchange. */
export const inTranslation = (translated: Check['translated'], fault: Fault): Fault => ({
  ...fault,
  checks: fault.checks.map((check) => ({ ...check, translated })),
});
