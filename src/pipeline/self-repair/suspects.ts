// All that a server could be refusing when it does not say: each constraint that a request breaks, and each option.

import { choiceOf, needed, type Repair, type Rule, type Seen } from '../../faults/define';
import { dropRequestFields } from '../../faults/refusals/drop-request-fields';
import { dropRequestHeaders, optionalHeaders } from '../../faults/refusals/drop-request-headers';
import { optionalFields } from '../../faults/refusals/options';
import { hollowMembers, namelessCall } from '../../faults/refusals/risks';
import { builtInRules } from '../../faults/rules';
import { dropSchemaKeywords } from '../../faults/schemas/drop-schema-keywords';
import { isOptional, keywordsOf } from '../../faults/schemas/support/schemas';
import { betaFlags } from '../../faults/support/fields';
import { dropHostedTools } from '../../faults/tools/drop-hosted-tools';
import { dropTools } from '../../faults/tools/drop-tools';
import { unknownPartsToText, unusualTypes } from '../../faults/turns/unknown-parts-to-text';
import { orElse } from '../../model/errors';
import type { RuleChoice } from '../../model/finding';
import { headerValue } from '../../model/headers';
import { allParts } from '../../model/prompt';

export interface Suspects {
  /** Together these give the plainest form of the request, which most servers take. The mildest come first. */
  plain: RuleChoice[];
  /** Each of these suits some servers and not others, or changes much, so each is tried by itself. */
  particular: RuleChoice[];
  /** One step for each tool. */
  tools: RuleChoice[];
}

/** Their options name parts of a request, so they are made from the request below. */
const NAMING =
  /^(drop-(request-(fields|headers)|schema-keywords|tools|hosted-tools)|adjust-request-fields|unknown-parts-to-text)$/;
/** They add or rename something, or rewrite the whole history, and so do not make a request plainer. */
const PARTICULAR =
  /^(rename-|include-|fill-missing-|gemini-|stable-|lower-output-limit|name-tool-results|tool-turns-to-text)/;

function optionsOf(seen: Seen): RuleChoice[] {
  const { body, headers, prompt } = seen;
  const names = optionalHeaders(headers).filter((name) => name !== 'anthropic-beta');
  // One flag announces a sign-in, and is no feature.
  const flags = betaFlags(headers).filter((flag) => !flag.startsWith('oauth'));
  const keywords = keywordsOf(prompt.tools).filter(isOptional);
  const hosted = new Set(prompt.tools.map(({ type }) => type));
  const named: Repair[] = [
    ...optionalFields(body).map((field): Repair => [dropRequestFields.rule, { fields: [field] }]),
    ...keywords.map((keyword): Repair => [dropSchemaKeywords.rule, { keywords: [keyword] }]),
    ...unusualTypes(allParts(prompt)).map((type): Repair => [unknownPartsToText.rule, { types: [type] }]),
    ...[...hosted].map((type): Repair => [dropHostedTools.rule, { only: [type] }]),
  ];
  return [
    ...[hollowMembers, namelessCall].flatMap((find) => find(seen)?.fix ?? []),
    ...needed(seen, ...named),
    ...flags.map((flag) => choiceOf([dropRequestFields.rule, { betas: [flag] }])),
    ...names.map((name) => choiceOf([dropRequestHeaders.rule, { headers: [name] }])),
    ...(headerValue(headers, 'content-encoding') ? [{ rule: 'decompress-requests' }] : []),
  ];
}

const CONSTRAINTS = builtInRules.filter(({ id, request, manual }) => request && !manual && !NAMING.test(id));

/** The rule with each set of options that its examples show. */
function variantsOf(rule: Rule): Repair[] {
  const shown = rule.examples.flatMap(({ options }) => (options ? JSON.stringify(options) : []));
  return [...new Set(shown)].map((options) => [rule, JSON.parse(options)]);
}

/** Examples are written out when they are first asked for, which takes a while. */
let variants: Repair[] | undefined;

export function suspectsOf(seen: Seen): Suspects {
  variants ??= CONSTRAINTS.flatMap(variantsOf);
  const broken = (repairs: Repair[]): RuleChoice[] =>
    repairs.flatMap((repair) => orElse(() => needed(seen, repair), []));
  const constraints = broken(CONSTRAINTS);
  return {
    plain: [...constraints.filter(({ rule }) => !PARTICULAR.test(rule)), ...optionsOf(seen)],
    particular: [...constraints.filter(({ rule }) => PARTICULAR.test(rule)), ...broken(variants)],
    tools: seen.prompt.tools.map(({ name }) => choiceOf([dropTools.rule, { names: [name] }])),
  };
}
