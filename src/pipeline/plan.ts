import type { Memory } from '../apis/common/endpoints/endpoints';
import type { ActiveRule } from '../faults/rule';
import type { InForce } from '../model/server';
import type { BodyParser } from '../wire/parse';

/** What is in force for one server and model. */
export type Plan = Pick<
  InForce,
  | 'api'
  | 'lacking'
  | 'refusesLosses'
  | 'learnedApis'
  | 'hasLocalModels'
  | 'model'
  | 'models'
  | 'paths'
  | 'keyVariable'
  | 'variesByModel'
> & {
  active: ActiveRule[];
};

/** The plan of a server that has only rules. */
export const planOf = (active: ActiveRule[]): Plan => ({
  active,
  api: null,
  model: null,
  models: [],
  paths: [],
  keyVariable: null,
  variesByModel: false,
});

export interface PassageSetup {
  /** `model` is the client's name for it, or null before the body has been read. */
  planFor(model: string | null): Plan;
  /** The server's base URL, unless the client gave the whole address. */
  baseUrl: string | null;
  /** The values of the variables that plans name. */
  environment: Record<string, string | undefined>;
  /** Whether to read a request that nothing else applies to, for envelopes from a translated conversation. */
  unwraps: boolean;
  memory: Memory;
  /** Letters and digits that no other exchange has. */
  unique: string;
  /** Epoch milliseconds. */
  now: number;
  /** May give out objects that it shares with earlier requests. */
  parse?: BodyParser;
}
