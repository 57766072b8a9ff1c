import { API_TITLES } from './apis';
import type { Api } from './capture';
import type { RuleChoice } from './finding';
import { matchModel } from './model-map';

/** The requests in which a server has a fault, where that is not all of them. */
export interface RuleScope {
  apis?: Api[];
  /** Each may have a `*`. */
  exceptModels?: string[];
}

export type ScopedChoice = RuleChoice & { scope?: RuleScope };

export const isInScope = ({ apis, exceptModels = [] }: RuleScope, api: Api, model: string): boolean =>
  (apis?.includes(api) ?? true) && !exceptModels.some((pattern) => matchModel(pattern, model));

/** `only in Responses`, or `on models other than gpt-4*`. */
export function describeScope({ apis, exceptModels }: RuleScope): string {
  const where = apis && `only in ${apis.map((api) => API_TITLES[api]).join(' and ')}`;
  const whom = exceptModels && `on models other than ${exceptModels.map((pattern) => `\`${pattern}\``).join(', ')}`;
  return [where, whom].filter(Boolean).join(', ');
}
