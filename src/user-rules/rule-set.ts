import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import { mapList } from '../faults/streams/support/payloads';
import { UserError } from '../model/errors';
import { asObject, isObject, type JsonObject } from '../model/json';
import type { ServerLayers } from '../model/server';
import { exactOf, type Settings } from '../model/settings';
import { refusingMisspellings } from '../servers/misspellings';
import { learnedSchema, profileSettingSchema, ruleSettingSchema, serverSettingSchema } from '../servers/schema';
import { rulesFromVersion1 } from '../servers/version-1';
import { unfenced } from '../wire/hand-edited';
import { withoutCredentials } from './form-credentials';
import { parseTypedJson } from './typed-json';

export type RuleSet = ServerLayers & Pick<Settings, 'formRules' | 'ruleModules'>;

const VERSION = 2;

export const formRuleSchema = refusingMisspellings(
  z.object({
    id: z.string(),
    title: z.string().default(''),
    leg: z.enum(['request', 'reply']),
    target: z.enum(['body', 'header']),
    at: z.string(),
    action: z.enum(['set', 'remove', 'rename', 'replace']),
    value: z.json().optional(),
    exact: z.string().optional(),
    find: z.string().optional(),
  }),
);

/** A file's JSON, in which each form rule that was written with a long integer has kept its digits. */
export function withExactValues(json: JsonObject, text: string): JsonObject {
  const tree = exactOf(text).exact ? parseTree(text) : undefined;
  return mapList(json, 'formRules', (rule, at) => {
    const node = tree && !rule.exact ? findNodeAtLocation(tree, ['formRules', at, 'value']) : undefined;
    return node && node.type !== 'string'
      ? { ...rule, ...exactOf(text.slice(node.offset, node.offset + node.length)) }
      : rule;
  });
}

const schema = refusingMisspellings(
  z.object({
    midstreamRules: z.literal([1, VERSION]),
    servers: z.array(serverSettingSchema).default([]),
    profiles: z.array(profileSettingSchema).default([]),
    learned: z.array(learnedSchema).default([]),
    rules: z.array(ruleSettingSchema).default([]),
    formRules: z.array(formRuleSchema).default([]),
    ruleModules: z.array(z.string()).default([]),
  }),
);

export function formatRuleSet({ servers, profiles, learned, rules, formRules, ruleModules }: RuleSet): string {
  const inUse = rules.filter(({ dormant }) => !dormant);
  const file = {
    midstreamRules: VERSION,
    servers,
    profiles,
    learned,
    rules: inUse,
    formRules: formRules.map(withoutCredentials),
    ruleModules,
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

export function parseRuleSet(saved: string, name = 'The file'): RuleSet {
  const text = unfenced(saved.replace(/^\uFEFF/, ''));
  const json = parseTypedJson(text, name);
  const version = asObject(json).midstreamRules;
  if (version === 1 && isObject(json) && json.rules) json.rules = rulesFromVersion1(json);
  if (typeof version === 'number' && version > VERSION)
    throw new UserError(`${name} is a rule set of version ${version}, from a newer Midstream. Upgrade to read it.`);
  const parsed = schema.safeParse(isObject(json) ? withExactValues(json, text) : json);
  if (!parsed.success) throw new UserError(`${name} is not a Midstream rule set.\n${z.prettifyError(parsed.error)}`);
  const { midstreamRules: _, ...set } = parsed.data;
  return set;
}
