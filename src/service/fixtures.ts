import type { HeaderList } from '../model/headers';
import type { Prompt } from '../model/prompt';
import type { Redaction } from '../model/settings';
import type { ExchangeDetail, ExchangeSummary } from './captures';

/** With nothing set, everything. */
export interface Selection {
  ids?: number[];
  session?: number;
  conversation?: number;
}

export interface FormatInfo {
  id: string;
  title: string;
  extension: string;
  /** What it cannot hold. Null for a format that can hold everything. */
  loses: string | null;
  /** For a format that holds a fixture: how much of it, unless the order says. */
  detail?: FixtureDetail;
}

/**
 * For a changed exchange: what the two ends really sent, what the rules made of it, or one leg, which is what the client
 * or the server sent and received.
 */
export const FIXTURE_SIDES = ['original', 'repaired', 'client', 'server'] as const;
export type FixtureSide = (typeof FIXTURE_SIDES)[number];

/**
 * How much a fixture holds. `full` is everything. `timed` leaves out what SDKs and networks say of themselves. `stable`
 * also leaves out all that differs between two runs with the same answers: times, chunk boundaries and a run's ids.
 */
export const FIXTURE_DETAILS = ['stable', 'timed', 'full'] as const;
export type FixtureDetail = (typeof FIXTURE_DETAILS)[number];

export interface ExportOrder {
  selection: Selection;
  format: string;
  /** Absent: the request that the client sent and the reply that it received. A fixture holds both sides anyway. */
  side?: FixtureSide;
  /** For the formats that hold a fixture. Absent: the format's own. */
  detail?: FixtureDetail;
  /** Absent: the one in the settings. */
  redaction?: Redaction;
}

export interface ExportResult {
  /** Most formats give one file. `content` is base64 when `binary`. */
  files: { name: string; content: string; binary: boolean }[];
  exchanges: number;
  /** Never the secrets themselves. */
  redacted: { kind: string; placeholder: string; count: number }[];
  warnings: string[];
}

/** An exchange as it reads with its secrets taken out first. */
export type RedactedExchange = ExchangeSummary &
  Pick<ExchangeDetail, 'blocks' | 'finishReason' | 'notes'> & { prompt: Prompt | null };

export interface ImportProblem {
  place: string;
  message: string;
}

export interface ImportResult {
  session: number;
  format: string;
  ids: number[];
  problems: ImportProblem[];
}

/** One request confirms the failure, one tries something smaller, and one records the result. */
export const LEAST_SHRINK_BUDGET = 3;

export interface ShrinkResult {
  /** The smallest request that failed in the same way, recorded as an exchange. */
  id: number;
  before: number;
  after: number;
  requests: number;
  /** The budget ran out before the request was minimal. */
  exhausted: boolean;
  /** It was stopped before the request was minimal. */
  stopped: boolean;
}

export interface FixtureService {
  listFormats(): Promise<FormatInfo[]>;
  exportCaptures(order: ExportOrder): Promise<ExportResult>;
  getRedacted(query: { id: number }): Promise<RedactedExchange>;
  /** Each text is a whole body, streamed or not. */
  redactBodies(order: { texts: string[] }): Promise<string[]>;
  /** Reads a recording in any known format, or a saved response body, into a new session. Progress is the task `import`. */
  importFile(order: { name: string } & ({ base64: string } | { path: string })): Promise<ImportResult>;
  /**
   * Sends at most `budget` requests, with `headers` and `key` as for a resend. Progress is the task `shrink`. When it
   * is stopped, the smallest request so far is still recorded. With `finding`, it keeps that finding and not a refusal.
   */
  shrink(
    order: { id: number; budget: number; headers?: HeaderList; key?: string; finding?: string },
    signal?: AbortSignal,
  ): Promise<ShrinkResult>;
  /** Stops the shrink of that exchange, for a caller that stays to hear its result. */
  stopShrink(order: { id: number }): Promise<void>;
}
