import type { CapturedLoss, Change, Note, RequestHead } from '../../model/capture';
import type { Recall } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import type { Json } from '../../model/json';
import type { Settings } from '../../model/settings';
import type { Passage } from '../../pipeline/passage';
import type { PassageSetup, Plan } from '../../pipeline/plan';
import type { Head } from '../exchange-copy';

export type SentPlan = Omit<Plan, 'active'> & { rules: RuleChoice[] };

/** All that it takes to start the same passage in another thread. */
export interface PassageOrder {
  head: RequestHead;
  setup: Omit<PassageSetup, 'planFor' | 'memory' | 'parse'>;
  own: Pick<Settings, 'formRules' | 'ruleModules'>;
  /** By the client's name for the model. */
  plans: Map<string | null, SentPlan>;
  /** What the request needs of the translator's memory, which stays in the proxy. */
  remembered: Map<string, Json>;
}

export interface PassageLog {
  changes: Change[];
  notes: Note[];
  losses: CapturedLoss[];
}

/** What the proxy asks of a rewriting thread. Each passage has a number. */
export interface RewriteCalls {
  request(
    passage: number,
    order: PassageOrder,
    body: Uint8Array,
    recall: Recall,
  ): Promise<PassageLog & { outcome: ReturnType<Passage['request']> }>;
  /** `now` is the exchange's own clock. */
  startReply(passage: number, head: Head, socket: boolean, now: number): Promise<void>;
  write(passage: number, bytes: Uint8Array): Promise<void>;
  /** Without trailers, the reply was cut. */
  end(passage: number, trailers: Head['headers'] | null): Promise<PassageLog | undefined>;
  forget(passage: number): Promise<void>;
}

/** What a rewriting thread asks of the proxy. */
export interface ProxyCalls {
  /** Calls a method of the passage's client, or of its copy for the recorder. */
  perform(passage: number, on: 'client' | 'copy', method: string, args: unknown[]): Promise<void>;
  remember(key: string, value: Json, weight?: number): Promise<void>;
  strayError(message: string): Promise<void>;
}
