import type { RuleChoice } from '../../model/finding';

/** The rules that one kind of server needs. */
export interface Profile {
  id: string;
  title: string;
  rules: RuleChoice[];
  /** Whether it was run against the real server. */
  verified: boolean;
}

export const profiles: Profile[] = [];
