// What one server takes and another refuses, for a refusal in words that no check knows.
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject, JsonPath } from '../../model/json';
import { allParts } from '../../model/prompt';
import { anyOf, type Found, type Seen } from '../define';
import { isOptional, keywordsOf } from '../schemas/support/schemas';
import { patternOf } from '../support/fields';
import { unusualTypes } from '../turns/unknown-parts-to-text';
import { COMMON_RISKS } from './common-risks';
import { fieldsOf } from './mentions';
import { optionalFields, optionsSpokenOf } from './options';
import { breaks, has, hasFields, IMAGE, isOpenEnded, type Risk, templateFailed, UNKNOWN } from './risk';

/** Chat Completions has null for the content beside calls. */
export function hollowMembers(seen: Seen): Found | undefined {
  const fields = fieldsOf(seen.body).filter(({ path, value }) =>
    value === null
      ? !(isOpenEnded(seen) && path.at(-1) === 'content')
      : path.length === 1 && isDeepStrictEqual(value, []),
  );
  const changes = fields.map(({ path, value }) => ({ at: patternOf(path), when: value, remove: 'field' }));
  const fix = { rule: 'adjust-request-fields', options: { changes } };
  return fields[0] && has(fields[0].path, fields[0].value ? 'is an empty list' : 'is null', fix);
}

export function namelessCall({ body }: Seen): Found | undefined {
  const { path } = fieldsOf(body).find((field) => field.value === '' && isCallsName(field.path)) ?? {};
  const changes = path ? [{ at: patternOf(path), when: '', set: 'unknown' }] : [];
  return (
    path && has(path, "is a past call's name, and is empty", { rule: 'adjust-request-fields', options: { changes } })
  );
}

const isCallsName = (path: JsonPath): boolean =>
  /^(input\[\*]|.*(\.function|content\[\*]|functionCall))\.name$/.test(patternOf(path)) && path[0] !== 'tools';

/** The settings that nearly every server has. */
const EVERYWHERE = /(temperature|top_?p|tool_choice|max\w*tokens|anthropic_version|functionCallingConfig)$/i;

function rarerOptions(seen: Seen, isNested: boolean): Found | undefined {
  const rarer = optionalFields(seen.body).filter(
    (field) => field.includes('[') === isNested && !EVERYWHERE.test(field),
  );
  return hasFields(seen, rarer, 'which not every server knows');
}

const spokenOptions = (seen: Seen): Found | undefined =>
  hasFields(seen, optionsSpokenOf(seen.body, seen.said), 'of which the error seems to speak');

function rarerKeywords(seen: Seen): Found | null {
  const keywords = keywordsOf(seen.prompt.tools).filter((key) => isOptional(key) && !/^(enum|additionalP)/.test(key));
  return breaks(seen, 'drop-schema-keywords', { keywords });
}

const rarerBlocks = (seen: Seen): Found | null =>
  breaks(seen, 'unknown-parts-to-text', { types: unusualTypes(allParts(seen.prompt)) });

/** `find` is a search of its own, or the id of the rule that repairs it. */
function risk(odds: Risk['odds'], topic: RegExp, find: string | Risk['find'], options?: JsonObject): Risk {
  return { odds, topic, find: typeof find === 'string' ? (seen) => breaks(seen, find, options) : find };
}

const EMPTY =
  /empty|blank|white.?space|at least (one|1)|length must|(missing|lacks?|without|no)\b.{0,30}(content|text)|(content|text)\W.{0,12}required|为空/i;
const SCHEMA = /schema|grammar|(function|tool).{0,40}parameters|parameters.{0,40}(function|tool)/i;
const TOOL_TYPE = /tools?\W+(\d+\W+)?type/i;
const denied = (subject: string): RegExp =>
  new RegExp(`\\b(${subject})\\b.{0,30}(not |n't|together)|(not |n't).{0,30}\\b(${subject})\\b`, 'i');

/** The likeliest first. */
export const RISKS: Risk[] = [
  ...COMMON_RISKS,

  risk('likely', EMPTY, 'drop-empty-content'),
  risk('likely', /\bnull\b|\bnil\b|None|empty|any variant/, hollowMembers),
  risk('likely', /name/i, namelessCall),
  risk('likely', /tool.?calls|empty/i, 'drop-empty-arrays'),
  risk('likely', /tool.?call|function/i, 'nest-history-calls'),
  risk('likely', /\btools?\b|tool_choice/i, 'drop-unused-tool-settings'),
  risk('likely', /duplicat|unique|twice|already|conflict/i, 'unique-tool-names'),
  risk('likely', /mime|media.?type/i, 'correct-image-types'),
  risk('likely', /utf|unicode|encod|escape|character/i, 'replace-lone-surrogates'),
  risk('likely', /concatenate|\b(string|str|array|list)\b/i, 'join-text-parts'),
  risk('likely', SCHEMA, 'correct-tool-schemas'),
  risk('likely', SCHEMA, 'object-tool-schemas'),
  risk('likely', /\buser\b/i, 'add-user-message'),
  risk('likely', /\b(last|final|ends?|ending)\b|prefi(ll|x)|最后/i, 'end-with-user'),

  risk('of templates', /(one|single|parallel|multiple).{0,12}(tool|function).?calls?/i, 'one-call-a-turn'),
  risk('of templates', /NoneType|\bnull\b|\bnil\b/, 'fill-null-content'),
  risk('of templates', /\btype\b/, (seen) => templateFailed(seen) && breaks(seen, 'single-schema-types')),

  risk('possible', /required|missing/i, 'responses-required-fields'),
  risk('possible', /\w/, spokenOptions),
  risk('possible', IMAGE, 'move-tool-images'),
  risk('possible', IMAGE, 'drop-images', { keep: 0 }),
  risk('possible', /\b(block|part|item|file|document|pdf|audio|video|reference)s?\b|content.{0,9}type/i, rarerBlocks),
  risk('possible', anyOf(TOOL_TYPE, /namespace/), 'flatten-namespace-tools'),
  risk('possible', anyOf(TOOL_TYPE, /custom tool|freeform/), 'custom-tools-as-functions'),
  risk('possible', anyOf(TOOL_TYPE, /tool use with|built-?in|hosted|search|multiple tools/), 'drop-hosted-tools'),
  risk('possible', /\bjson\b.{0,20}(mode|output)/i, 'describe-output-format'),
  risk('possible', /\btools\b|tool.?config/i, 'tool-turns-to-text', { undeclared: true }),
  risk('possible', UNKNOWN, (seen) => rarerOptions(seen, true)),
  risk('possible', UNKNOWN, (seen) => rarerOptions(seen, false)),
  risk('possible', /reasoning|thinking/i, 'trim-past-reasoning', { which: 'all' }),
  risk('possible', /\bname/i, 'shorten-tool-names', { plain: true }),
  risk('possible', anyOf(EMPTY, /result|outputs/), 'drop-empty-content', { besideCalls: true }),
  risk('possible', /\bboth\b|together/i, 'drop-text-beside-calls'),
  risk('possible', /\b(content|text)\b.{0,40}(string|required|present|missing)/, 'fill-null-content'),
  risk('possible', /(max|output).{0,20}tokens/i, 'lower-output-limit', { limit: 8192 }),
  risk('possible', SCHEMA, 'plain-parameter-names'),
  risk('possible', SCHEMA, 'inline-schema-refs'),
  risk('possible', SCHEMA, rarerKeywords),
  risk('possible', SCHEMA, 'single-schema-types'),
  risk('possible', SCHEMA, 'type-tool-schemas'),
  risk('possible', /strict|schema/i, 'loosen-strict-tools'),
  risk('possible', /description/i, 'describe-tools'),

  // When a template fails and nothing else is in question, it may have no form for tools at all.
  risk('remote', /tool role|role.{0,20}tool(?!.*missing)/i, 'tool-turns-to-text'),
  risk('remote', /call.?id/i, 'hash-tool-ids'),
  risk('remote', /\bname\b/i, 'name-tool-results'),
  risk('remote', denied('stream(ing)?'), 'force-stream-setting', { stream: false }),
  risk('remote', denied('system|instructions?'), 'system-to-user', { which: 'all' }),
];
