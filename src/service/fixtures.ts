import type { Redaction } from '../model/settings';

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
  /** What it cannot hold. Null for a lossless format. */
  loses: string | null;
}

export interface ExportOrder {
  selection: Selection;
  format: string;
  /** For a changed exchange: what the two ends really sent, or what the rules made of it. */
  side?: 'original' | 'repaired';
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

export interface ImportResult {
  session: number;
  format: string;
  ids: number[];
  problems: { place: string; message: string }[];
}

export interface ShrinkResult {
  /** The smallest request that failed in the same way, recorded as an exchange. */
  id: number;
  before: number;
  after: number;
  requests: number;
  /** The budget ran out before the request was minimal. */
  exhausted: boolean;
}

export interface FixtureService {
  listFormats(): Promise<FormatInfo[]>;
  exportCaptures(order: ExportOrder): Promise<ExportResult>;
  /** Reads a recording in any known format, or a saved response body, into a new session. */
  importFile(order: { name: string; base64: string }): Promise<ImportResult>;
  shrink(order: { id: number; budget: number }): Promise<ShrinkResult>;
}
