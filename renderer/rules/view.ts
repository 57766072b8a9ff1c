import { create } from 'zustand';
import { focusSoon, showRules } from '../state/layout';

export interface RulesView {
  shown: 'all' | 'on' | 'profiles';
  text: string;
  /** The rule or profile whose details are open. */
  expanded: string | null;
}

export const useRulesView = create<RulesView>(() => ({ shown: 'all', text: '', expanded: null }));

export function toggleExpanded(id: string): void {
  useRulesView.setState(({ expanded }) => ({ expanded: expanded === id ? null : id }));
}

export function openRules(view: Partial<RulesView>, focus = 'rule-search'): void {
  useRulesView.setState(view);
  showRules(true);
  focusSoon(focus);
}

export const revealRule = (id: string): void => openRules({ shown: 'all', text: '', expanded: id }, `entry-${id}`);
