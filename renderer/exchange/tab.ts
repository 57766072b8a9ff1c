import type { ComponentType } from 'react';
import type { ExchangeDetail, ExchangeSummary, Stall, StreamTimeline } from '../../src/service/captures';

export interface TabProps {
  exchange: ExchangeDetail;
}

/** One view of the open exchange. It fills a flex column, and is mounted afresh for each exchange. */
export interface ExchangeTab {
  id: string;
  title: string;
  /** Without one, it answers to the next digit. */
  key?: string;
  view: ComponentType<TabProps>;
  applies?(exchange: ExchangeDetail): boolean;
  count?(exchange: ExchangeDetail): number;
}

export const isModelCall = ({ api }: ExchangeDetail): boolean => api !== 'http';

/** False for an import from a format that keeps no times, where every moment reads as zero. */
export const isTimed = ({ outcome, duration, firstTokenAt }: ExchangeSummary): boolean =>
  outcome === 'open' || duration !== null || Boolean(firstTokenAt);

/** A stream under way that has said nothing for this long is shown as stalled. */
export const SILENCE_MS = 2000;

/** When its reply last grew, in milliseconds from its start. Keep-alives do not count. Null before the first token. */
export const lastHeardAt = ({ blocks }: ExchangeDetail): number | null =>
  blocks.reduce<number | null>((latest, { lastAt }) => Math.max(latest ?? 0, lastAt), null);

/** The stall that an open stream is in, `elapsed` milliseconds after its start. */
export function presentStall({ latest }: StreamTimeline, elapsed: number): Stall[] {
  return latest && elapsed - latest.at >= SILENCE_MS ? [{ from: latest.at, to: elapsed, frame: latest.frame }] : [];
}
