import { GitCompareArrows } from 'lucide-react';
import { create } from 'zustand';
import type { ExchangeDetail } from '../../src/service/captures';
import { exchangeCommand } from '../commands/command';
import { showTab } from '../state/selection';

/** The exchange that others are compared with, in place of the turn before each. */
export const useBaseline = create<{ id: number | null }>(() => ({ id: null }));

export const toggleBaseline = ({ id }: ExchangeDetail): void =>
  useBaseline.setState((now) => ({ id: now.id === id ? null : id }));

export const baselineCommand = exchangeCommand({
  id: 'compare-baseline',
  title: 'Compare other exchanges with this one',
  key: 'x',
  icon: GitCompareArrows,
  place: 'exchange-menu',
  run(exchange) {
    toggleBaseline(exchange);
    showTab('compare');
  },
});
