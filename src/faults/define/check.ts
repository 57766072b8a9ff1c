import type { Api } from '../../model/capture';
import type { Check } from '../check';
import { checkExamples, type Examples, titled } from '../examples/constraints';
import { MODEL_APIS } from '../rule';

interface CheckSpec extends Omit<Check, 'apis' | 'examples'> {
  /** By default, all. */
  apis?: readonly Api[];
  /** No example has a fix. */
  unrepairable?: boolean;
  examples: Examples;
}

/** A check that weighs a whole exchange, and gives its own severities. */
export function defineCheck({ apis = MODEL_APIS, unrepairable, examples, ...described }: CheckSpec): Check {
  return {
    ...described,
    apis,
    get examples() {
      return checkExamples([], titled(examples, apis)).map((example) => ({ unrepairable, ...example }));
    },
  };
}
