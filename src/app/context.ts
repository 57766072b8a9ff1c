import type { Capture } from '../model/capture';
import type { Subject } from '../model/decoded';
import type { ProxyControl } from '../model/proxy-control';
import type { RunChoices } from '../model/server';
import type { Redaction, Settings } from '../model/settings';
import type { KnownCredentials } from '../redaction/known';
import type { CaptureService, Session } from '../service/captures';
import type { Patch } from '../service/live';
import type { Overrides } from './settings/layers';

/** What each part of the service is built on. */
export interface ServiceContext {
  captures: CaptureService;
  /** The record so far. Throws a UserError for an unknown id. */
  load(id: number): Capture;
  /** The record decoded, with the turn that it continues. */
  inspect(id: number): Subject;
  createSession(name: string, kind: Session['kind']): Session;
  kindOfSession(id: number): Session['kind'] | undefined;
  /** Stores, threads and diagnoses a finished capture. */
  ingest(capture: Capture, session: number, resendOf?: number): number;
  /** Between stored ids and copy feed keys, for exchanges of the running proxy. */
  keyOf(id: number): number | null;
  idOf(key: number): number | null;
  /** How many stored exchanges each rule changed, with one server or with all, and why a rule last threw. */
  ruleHits(upstream?: string | null): Map<string, number>;
  ruleFailures(): Map<string, string>;
  settings(): Settings;
  /** Changes are made in turn. Gives a ticket for `undoSettings`, or null if nothing changed. */
  changeSettings(
    patchOf: (settings: Settings) => Partial<Settings> | Promise<Partial<Settings>>,
    named?: Overrides,
  ): Promise<string | null>;
  undoSettings(ticket: string): Promise<void>;
  /** Throws a UserError if the user's patterns cannot be read. */
  redaction(): Redaction;
  /** Hosts that model calls have gone to. */
  modelHosts(): string[];
  /** The options of each run under way, by its session. */
  runs: Map<number, RunChoices>;

  /** Those that this engine has seen, or has in its settings and environment. */
  credentials: KnownCredentials;
  /** Throws a UserError when no engine is running. */
  proxy(): ProxyControl;
  publish(patch: Patch): void;
}
