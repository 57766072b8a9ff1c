import { dirname, resolve } from 'node:path';
import { readUserText } from '../fixtures/reading/user-file';
import { parseRuleSet, type RuleSet } from '../user-rules/rule-set';

/** Modules are named relative to the file, so that a team can commit both. */
export async function readRuleSetFile(path: string): Promise<RuleSet> {
  const set = parseRuleSet(await readUserText(path), path);
  return { ...set, ruleModules: set.ruleModules.map((module) => resolve(dirname(path), module)) };
}
