import type { Api, Change, Leg } from '../model/capture';
import type { Fix, RuleChoice } from '../model/finding';
import type { JsonObject } from '../model/json';
import type { RuleSetting } from '../model/server';
import type { FormRule } from '../model/settings';
import type { ChangeMade } from './servers';

export interface RuleInfo {
  id: string;
  title: string;
  description: string;
  group: string;
  /** With the options it is on with, or else its defaults. */
  safety: 'safe' | 'lossy';
  legs: Leg[];
  apis: readonly Api[];
  origin: 'built-in' | 'form' | 'module';
  /** JSON Schema of its options, with defaults and descriptions. */
  optionsSchema: JsonObject;
  enabled: boolean;
  /** One entry for each place where it is on. */
  settings: RuleSetting[];
  /** Stored exchanges that it changed. */
  hits: number;
  /** Why it last threw. */
  failure: string | null;
}

export interface ProfileInfo {
  id: string;
  title: string;
  rules: Fix[];
  /** Whether it was run against the real server. */
  verified: boolean;
}

export interface RuleCatalogue {
  rules: RuleInfo[];
  profiles: ProfileInfo[];
  /** Profiles that fit the servers seen, and are not on for them. */
  suggestions: { profile: string; upstream: string; reason: string }[];
  modules: { path: string; rules: string[]; error: string | null }[];
}

export interface RuleToggle {
  rule: string;
  enabled: boolean;
  options?: JsonObject;
  /** Absent: everywhere. Switching off without it switches off in every place. */
  upstream?: string | null;
}

export type ProfileToggle = { profile: string } & Pick<RuleToggle, 'enabled' | 'upstream'>;

/** `draft` is a form rule that has not been saved, and `rule` is then its id. With `upstream`, it is tried on that
 * server's exchanges, and `options` add to those that it inherits there. */
export type Previewed = RuleChoice & { draft?: FormRule; upstream?: string | null };

export interface RulePreview {
  examined: number;
  changed: { id: number; changes: Change[] }[];
}

export interface FixResult extends ChangeMade {
  enabled: (RuleSetting & Fix)[];
  /** Lossy rules that were left off. */
  skipped: Fix[];
}

export interface RuleService {
  listRules(): Promise<RuleCatalogue>;
  setRule(toggle: RuleToggle): Promise<ChangeMade>;
  setProfile(toggle: ProfileToggle): Promise<ChangeMade>;
  /** What toggling these now would break in conversations under way. Empty when nothing. */
  toggleWarnings(query: { toggles: (RuleToggle | ProfileToggle)[] }): Promise<string[]>;
  /** Runs a rule over recent captures, and changes nothing. */
  previewRule(query: Previewed): Promise<RulePreview>;
  previewDiff(query: Previewed & { id: number }): Promise<{ leg: Leg; before: string; after: string }[]>;
  /** Switches on what the exchange's findings name, or some findings', for its server unless `everywhere`. */
  fix(order: { id: number; finding?: string | string[]; lossy?: boolean; everywhere?: boolean }): Promise<FixResult>;
  /** Adds or removes a JavaScript module of rules, and gives the ids in it. One that does not load is refused. */
  setRuleModule(order: { path: string; enabled: boolean }): Promise<string[]>;
  exportRuleSet(): Promise<{ text: string }>;
  /** Never loads a module that the set names. */
  importRuleSet(order: { text: string }): Promise<ChangeMade & { rules: number }>;
}
