import type { ConnectionEvent } from '../model/copy-feed';
import type { Credential } from '../model/credentials';
import type { RuleChoice } from '../model/finding';
import type { HeaderList } from '../model/headers';
import type { HeldRequest, Release } from '../model/proxy-control';
import type { Learned, RunChoices } from '../model/server';
import type { Redaction, Route, Settings } from '../model/settings';
import type { Session } from './captures';

/** A model server on this machine, as a route. `profile` is its kind. */
export type LocalServer = Route & { profile: string; models: string[] };

/** Something that happened to the engine itself: a full disk, a restarted recorder, a store set aside. */
export interface Notice {
  id: string;
  severity: 'error' | 'warning' | 'info';
  message: string;
}

export type ConnectionRow = ConnectionEvent & { count: number };

export interface EngineState {
  version: string;
  /** Both null when no engine is running. */
  proxy: string | null;
  ca: string | null;
  dataDir: string;
  diskBytes: number;
  session: number | null;
  openExchanges: number;
  /** Credentials in its addresses are masked. A patch that repeats such an address keeps them. */
  settings: Settings;
  notices: Notice[];
  connections: ConnectionRow[];
  /** `exchange` is its number in the list. */
  held: (HeldRequest & { exchange: number | null })[];
}

export interface ResendOrder {
  id: number;
  body?: string;
  /** A base URL or a route's name. */
  upstream?: string;
  /** Added to the captured headers, such as a key for another upstream. Credentials are masked as always. */
  headers?: HeaderList;
  /** Goes in each header where the request had a key, or else where its API expects one. */
  key?: string;
  rules?: 'enabled' | RuleChoice[];
}

export interface EngineService {
  getState(): Promise<EngineState>;
  /** Resolves once the running proxy has the change. */
  updateSettings(patch: Partial<Settings>): Promise<Settings>;
  /** Throws while the settings file has a fault that would cost one of the user's patterns. */
  getRedaction(): Promise<Redaction>;
  dismissNotice(order: { id: string }): Promise<void>;
}

/** These need a running engine. */
export interface TrafficService {
  openRun(
    order: RunChoices & {
      name: string;
      upstream?: string;
      intercept?: string[];
      owner?: number;
      /** Those in the agent's environment, which one of its tools may print. */
      credentials?: Credential[];
    },
  ): Promise<{
    session: Session;
    proxy: string;
    ca: string;
  }>;
  closeRun(order: { session: number }): Promise<{ connections: ConnectionRow[] }>;
  /** Resolves with the new exchange once it has ended. */
  resend(order: ResendOrder, signal?: AbortSignal): Promise<{ id: number }>;
  /**
   * Sends a refused request again, and looks for a repair as `--auto` does. `id` is the new exchange, which has every
   * attempt. What worked is in the learned layer from now on, and `learned` has those entries.
   */
  findRepair(
    order: Pick<ResendOrder, 'id' | 'headers'> & { lossy?: boolean },
    signal?: AbortSignal,
  ): Promise<{ id: number; accepted: boolean; learned: Learned[] }>;
  releaseRequest(order: { key: number; how: Release }): Promise<void>;
  /** Looks for model servers on their usual loopback ports. */
  findLocalServers(): Promise<LocalServer[]>;
}

/** A tour with a scripted server. It needs a running engine. Each method resolves once its exchange has ended. */
export interface DemoService {
  /** Plays an exchange with a fault, in a new session. A second call meanwhile joins the first. */
  runDemo(): Promise<{ session: number }>;
  /** `fix` sends that request again with its fix, and `repair` a next turn that is refused and repaired. */
  continueDemo(order: { session: number; scene: 'fix' | 'repair' }): Promise<{ id: number }>;
  /** Forgets what was learned of the scripted server. */
  endDemo(order: { session: number }): Promise<void>;
}
