import { z } from 'zod';
import { messageOf, UserError } from '../model/errors';
import { asObject } from '../model/json';
import type { Settings } from '../model/settings';

export type RuleSet = Pick<Settings, 'rules' | 'formRules' | 'ruleModules'>;

const VERSION = 1;

export const ruleSettingSchema = z.object({
  rule: z.string(),
  options: z.record(z.string(), z.json()).optional(),
  upstream: z.string().nullable().default(null),
});

export const formRuleSchema = z.object({
  id: z.string(),
  title: z.string(),
  leg: z.enum(['request', 'reply']),
  target: z.enum(['body', 'header']),
  at: z.string(),
  action: z.enum(['set', 'remove', 'rename', 'replace']),
  value: z.json().optional(),
  find: z.string().optional(),
});

const schema = z.object({
  midstreamRules: z.literal(VERSION),
  rules: z.array(ruleSettingSchema).default([]),
  formRules: z.array(formRuleSchema).default([]),
  ruleModules: z.array(z.string()).default([]),
});

export function formatRuleSet({ rules, formRules, ruleModules }: RuleSet): string {
  return `${JSON.stringify({ midstreamRules: VERSION, rules, formRules, ruleModules }, null, 2)}\n`;
}

export function parseRuleSet(text: string, name = 'The file'): RuleSet {
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new UserError(`${name} is not JSON: ${messageOf(error)}`);
  }
  const version = asObject(json).midstreamRules;
  if (typeof version === 'number' && version > VERSION)
    throw new UserError(`${name} is a rule set of version ${version}, from a newer Midstream. Upgrade to read it.`);
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new UserError(`${name} is not a Midstream rule set.\n${z.prettifyError(parsed.error)}`);
  const { rules, formRules, ruleModules } = parsed.data;
  return { rules, formRules, ruleModules };
}
