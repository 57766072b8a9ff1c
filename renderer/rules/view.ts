import { create } from 'zustand';
import type { JsonObject } from '../../src/model/json';
import { focusSoon, showRules } from '../state/layout';

interface RulesView {
  text: string;
  /** The whole catalogue is shown, with no search. */
  browsing: boolean;
  /** The rule whose details are open. */
  expanded: string | null;
}

export const useRulesView = create<RulesView>(() => ({ text: '', browsing: false, expanded: null }));

/** Options that were typed and not yet saved, by server and rule. They outlive a closed rule and a new search. */
export const useOptionDrafts = create<Record<string, JsonObject | undefined>>(() => ({}));

export function toggleExpanded(id: string): void {
  useRulesView.setState(({ expanded }) => ({ expanded: expanded === id ? null : id }));
}

export function openRules(view: Partial<RulesView>, focus = 'rule-search'): void {
  useRulesView.setState(view);
  showRules(true);
  focusSoon(focus);
}

export const revealRule = (id: string): void => openRules({ text: id, expanded: id }, `entry-${id}`);
