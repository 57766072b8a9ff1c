import type { ComponentType } from 'react';
import type { ExchangeDetail } from '../../src/service/captures';

export interface TabProps {
  exchange: ExchangeDetail;
}

/** One view of the open exchange. It fills a flex column, and is mounted afresh for each exchange. */
export interface ExchangeTab {
  id: string;
  title: string;
  view: ComponentType<TabProps>;
  applies?(exchange: ExchangeDetail): boolean;
  count?(exchange: ExchangeDetail): number;
}

export const isModelCall = ({ api }: ExchangeDetail): boolean => api !== 'http';
