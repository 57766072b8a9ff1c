// What one server takes and another refuses, for a refusal in words that no check knows.
import type { JsonObject } from '../../model/json';
import { anyOf, blame, type Seen } from '../define';
import { findRule } from '../rules';
import { betaFlags } from '../support/fields';
import {
  answersWithReasoning,
  breaks,
  callWithoutReasoning,
  hasFields,
  hasSignedThinking,
  hollowMembers,
  isFor,
  isOpenEnded,
  lostThinking,
  misplacedSystem,
  namelessCall,
  olderLimit,
  rarerBlocks,
  rarerKeywords,
  rarerOptions,
  reasoningOutsideLoop,
  type Sighted,
  samplingBesideThinking,
  spokenOptions,
  templateFailed,
  warmUpOverHttp,
} from './oddities';

/**
 * How many servers refuse a thing. A `common` one is mentioned even when a server takes it, and `of templates` is likely once
 * a chat template has failed. A `possible` one is blamed only when nothing likelier is left, and a `remote` one needs a hint.
 */
export const ODDS = ['common', 'likely', 'of templates', 'possible', 'remote'] as const;

/** Something that one server takes and another refuses. */
export interface Risk {
  odds: (typeof ODDS)[number];
  /** What any refusal of it is about, however it is worded. */
  topic: RegExp;
  refusedBy?: string;
  find(seen: Seen): Sighted;
}

const withOptions =
  (rule: string, options: JsonObject): Risk['find'] =>
  (seen) =>
    breaks(seen, rule, options);

function risk(odds: Risk['odds'], topic: RegExp, find: string | Risk['find'], refusedBy?: string): Risk {
  return { odds, topic, refusedBy, find: typeof find === 'string' ? withOptions(find, {}) : find };
}

const EMPTY =
  /empty|blank|white.?space|at least (one|1)|length must|(missing|lacks?|without|no)\b.{0,30}(content|text)|为空/i;
const IMAGE = /image|vision|modal|\btext\W{1,3}(is|only)|only text|content\W+(\d+\W+)?type|图/i;
const SCHEMA = /schema|grammar|(function|tool).{0,40}parameters|parameters.{0,40}(function|tool)/i;
const UNKNOWN = /(extra|unknown|unrecogni[sz]ed|additional) (field|param|key|propert|input|argument|name)/i;
const TOOL_TYPE = /tools?\W+(\d+\W+)?type/i;
const denied = (subject: string): RegExp =>
  new RegExp(`\\b(${subject})\\b.{0,30}(not |n't|together)|(not |n't).{0,30}\\b(${subject})\\b`, 'i');

/** Within the same odds, the first is blamed first. */
export const RISKS: Risk[] = [
  risk('common', /developer|\brole/i, 'developer-to-system', 'DeepSeek, older vLLM and Qwen templates'),
  risk('common', /system|\brole/i, misplacedSystem, "Qwen's templates, and Anthropic's API on other servers"),
  risk(
    'common',
    /\brole|alternat|consecutive|\border\b|sequence/i,
    (seen) => (isOpenEnded(seen) || templateFailed(seen)) && breaks(seen, 'alternate-roles'),
    'Mistral and strict templates',
  ),
  risk('common', IMAGE, (seen) => isOpenEnded(seen) && breaks(seen, 'move-tool-images'), "OpenAI's Chat Completions"),
  risk(
    'common',
    /(?<!request.)(\b|_)ids?\b/i,
    // Kimi issues ids with punctuation, and wants them back.
    (seen) => !isFor(seen, /kimi/i) && breaks(seen, 'hash-tool-ids', { format: 'anthropic' }),
    'Anthropic and Mistral',
  ),
  risk('common', /max_tokens/, olderLimit, "OpenAI's reasoning models"),
  risk(
    'common',
    anyOf(UNKNOWN, /store|cache_key/),
    (seen) => isOpenEnded(seen) && hasFields(seen, ['store', 'prompt_cache_key'], 'which only OpenAI needs'),
    "Gemini's compatible endpoint and Mistral",
  ),
  risk(
    'common',
    anyOf(UNKNOWN, /context_management/),
    (seen) =>
      hasSignedThinking(seen) &&
      betaFlags(seen.headers).length === 0 &&
      hasFields(seen, ['context_management'], 'a beta field, and no anthropic-beta header'),
    'Anthropic, Bedrock and Vertex',
  ),
  risk('common', /temperature/i, samplingBesideThinking, 'Anthropic'),
  risk('common', /reasoning_content.{0,40}(not |un)[aprsk]/i, reasoningOutsideLoop, 'Groq and Cerebras'),
  risk('common', /reasoning|thinking/i, callWithoutReasoning, 'DeepSeek and Kimi in thinking mode'),
  risk(
    'common',
    /generate/,
    warmUpOverHttp,
    'OpenAI. A server that ignores it writes a whole reply that nobody reads.',
  ),
  risk(
    'common',
    /signature/i,
    (seen) => !isFor(seen, /gemini-[12]/) && !isOpenEnded(seen) && breaks(seen, 'fill-missing-signatures'),
    'Gemini 3',
  ),
  risk(
    'common',
    /signature/i,
    (seen) => hasSignedThinking(seen) && breaks(seen, 'drop-unsigned-thinking'),
    'Anthropic, also on Vertex and Bedrock',
  ),
  risk('common', /thinking/i, lostThinking, 'Anthropic'),
  risk(
    'common',
    /stor|not found|reasoning/i,
    (seen) =>
      blame(seen, [findRule('drop-unstored-reasoning')], { alongside: [findRule('include-encrypted-reasoning')] }),
    'OpenAI, while store is false',
  ),
  risk(
    'common',
    /reasoning/i,
    (seen) => !answersWithReasoning(seen) && breaks(seen, 'drop-foreign-reasoning'),
    'OpenAI',
  ),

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

  risk('possible', /\w/, spokenOptions),
  risk('possible', IMAGE, 'move-tool-images'),
  risk('possible', IMAGE, withOptions('drop-images', { keep: 0 })),
  risk('possible', /\b(block|part|item|file|document|pdf|audio|video|reference)s?\b|content.{0,9}type/i, rarerBlocks),
  risk('possible', anyOf(TOOL_TYPE, /namespace/), 'flatten-namespace-tools'),
  risk('possible', anyOf(TOOL_TYPE, /custom tool|freeform/), 'custom-tools-as-functions'),
  risk('possible', anyOf(TOOL_TYPE, /tool use with|built-?in|hosted|search|multiple tools/), 'drop-hosted-tools'),
  risk('possible', /\bjson\b.{0,20}(mode|output)/i, 'describe-output-format'),
  risk('possible', /\btools\b|tool.?config/i, withOptions('tool-turns-to-text', { undeclared: true })),
  risk('possible', UNKNOWN, (seen) => rarerOptions(seen, true)),
  risk('possible', UNKNOWN, (seen) => rarerOptions(seen, false)),
  risk('possible', /reasoning|thinking/i, withOptions('trim-past-reasoning', { which: 'all' })),
  risk('possible', /\bname/i, withOptions('shorten-tool-names', { plain: true })),
  risk('possible', anyOf(EMPTY, /result|outputs/), withOptions('drop-empty-content', { besideCalls: true })),
  risk('possible', /\bboth\b|together/i, 'drop-text-beside-calls'),
  risk('possible', /\b(content|text)\b.{0,40}(string|required|present|missing)/, 'fill-null-content'),
  risk('possible', /(max|output).{0,20}tokens/i, withOptions('lower-output-limit', { limit: 8192 })),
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
  risk('remote', denied('stream(ing)?'), withOptions('force-stream-setting', { stream: false })),
  risk('remote', denied('system|instructions?'), withOptions('system-to-user', { which: 'all' })),
];
