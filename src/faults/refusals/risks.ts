import { thinkingMode } from '../../apis/common/requests/thinking-settings';
import { featuresOf } from '../../apis/features';
import { isCall, isReasoning } from '../../model/block';
import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject, type JsonPath } from '../../model/json';
import { allParts } from '../../model/prompt';
import { blame, type Found, type Seen } from '../define';
import { RESTORE } from '../reasoning/restore-reasoning';
import { findRule } from '../rules';
import { betaFlags, patternOf } from '../support/fields';
import { fieldsOf } from './mentions';
import { refusalOf } from './refusal';

type Sighted = Found | false | null | undefined;

/** Something that one server takes and another refuses. */
export interface Risk {
  refusedBy: string;
  /** A word that any refusal of it is likely to have. */
  hint: RegExp;
  /** Nearly every server takes it, so it is mentioned only after a chat template has failed, or after its hint. */
  isRare?: true;
  find(seen: Seen): Sighted;
}

const breaks = (seen: Seen, rule: string, options: JsonObject = {}): Sighted =>
  blame(seen, [[findRule(rule), options]]);

const has = (path: JsonPath, what: string, ...fix: RuleChoice[]): Found => ({
  path,
  message: `${formatPath(path)} ${what}.`,
  fix,
});

function hasFields({ body }: Seen, names: string[], what: string): Sighted {
  const fields = names.filter((name) => name in body);
  return fields.length > 0 && has(fields.slice(0, 1), what, { rule: 'drop-request-fields', options: { fields } });
}

/** A template that fails says where in its own source, and not what in the request. */
export const templateFailed = ({ subject }: Seen): boolean =>
  /Jinja|TemplateError|While executing|Error rendering prompt|chat.?template/i.test(refusalOf(subject)?.text ?? '');

const isFor = ({ prompt }: Seen, model: RegExp): boolean => model.test(prompt.model ?? '');
/** Chat Completions leaves the order of turns, and the fields beside them, to each server. */
const isOpenEnded = (seen: Seen): boolean => findRule('rename-max-tokens').apis.includes(seen.api);
const hasSignedThinking = (seen: Seen): boolean => featuresOf(seen.api).boundThinking === true;
const answersWithReasoning = ({ subject }: Seen): boolean =>
  subject.response?.reply.choices[0].blocks.some(isReasoning) ?? false;

function misplacedSystem(seen: Seen): Sighted {
  const { system, messages } = seen.prompt;
  const stray = messages.find(({ role }, at) => (at > 0 || system.length > 0) && /^(system|developer)$/.test(role));
  const rules = ['developer-to-system', 'merge-system-messages', 'system-to-user'].map((id) => findRule(id));
  const fix = stray && blame(seen, rules)?.fix;
  return fix && has(stray.path, 'is a system message after the first system prompt or inside the conversation', ...fix);
}

function olderLimit(seen: Seen): Sighted {
  if (!isOpenEnded(seen) || !('max_tokens' in seen.body) || !isFor(seen, /(^|\/)(o\d|gpt-[5-9])/)) return null;
  const fix = { rule: 'rename-max-tokens', options: { to: 'max_completion_tokens' } };
  return has(['max_tokens'], 'is the older name of the limit, sent to a reasoning model', fix);
}

function samplingBesideThinking(seen: Seen): Sighted {
  const thinks = /^(enabled|adaptive)$/.test(thinkingMode(seen.body) ?? '');
  if (!hasSignedThinking(seen) || !thinks || (seen.body.temperature ?? 1) === 1) return null;
  const { model } = seen.prompt;
  const options = { models: [{ ...(model && { model }), drop: ['temperature'] }] };
  return has(['temperature'], 'is set while thinking is on', { rule: 'adapt-reasoning-controls', options });
}

function callWithoutReasoning(seen: Seen): Sighted {
  const mode = thinkingMode(seen.body);
  const reasons = mode ? mode !== 'disabled' : answersWithReasoning(seen) || isFor(seen, /deepseek|kimi/i);
  const turns = isOpenEnded(seen) && reasons ? seen.prompt.messages : [];
  const bare = turns.find(({ parts }) => parts.some(isCall) && !parts.some(isReasoning));
  const what = 'is a call without its reasoning, sent to a model that reasons';
  return bare && has(bare.path, what, RESTORE, { rule: 'fill-missing-reasoning' });
}

function reasoningOutsideLoop(seen: Seen): Sighted {
  const parts = allParts(seen.prompt);
  const thought = parts.find(({ sources }) => sources.includes('reasoning_content'));
  if (!thought || parts.some(isCall) || answersWithReasoning(seen)) return null;
  const fix = { rule: 'rename-history-reasoning', options: { to: 'reasoning' } };
  return has(thought.path.slice(0, 2), 'has reasoning_content outside a tool loop', fix);
}

function lostThinking(seen: Seen): Sighted {
  const found = breaks(seen, 'disable-lost-thinking');
  return found && { ...found, fix: [RESTORE, ...(found.fix ?? [])] };
}

function nullMembers({ body }: Seen): Sighted {
  const paths = fieldsOf(body).flatMap(({ path, value }) => (value === null && path.length === 3 ? [path] : []));
  const changes = paths.map((path) => ({ at: patternOf(path), when: null, remove: 'field' }));
  return paths[0] && has(paths[0], 'is null', { rule: 'adjust-request-fields', options: { changes } });
}

function ofTemplates(hint: RegExp, rule: string): Risk {
  return { refusedBy: 'Some chat templates', hint, isRare: true, find: (seen) => breaks(seen, rule) };
}

/** When a template fails and nothing else is in question, it may have no form for tools at all. */
export const TOOL_TURNS = ofTemplates(/tool role|role.{0,20}tool/i, 'tool-turns-to-text');

export const RISKS: Risk[] = [
  {
    refusedBy: 'DeepSeek, older vLLM and Qwen templates',
    hint: /developer|\brole/i,
    find: (seen) => breaks(seen, 'developer-to-system'),
  },
  {
    refusedBy: 'Qwen-family templates, and Anthropic-format endpoints other than Anthropic',
    hint: /system|\brole/i,
    find: misplacedSystem,
  },
  {
    refusedBy: 'Mistral and strict templates',
    hint: /\brole|alternat|consecutive/i,
    find: (seen) => (isOpenEnded(seen) || templateFailed(seen)) && breaks(seen, 'alternate-roles'),
  },
  {
    refusedBy: "OpenAI's Chat Completions",
    hint: /image|content/i,
    find: (seen) => isOpenEnded(seen) && breaks(seen, 'move-tool-images'),
  },
  {
    refusedBy: 'Anthropic and Mistral',
    hint: /(\b|_)ids?\b/i,
    // Kimi issues ids with punctuation, and wants them back.
    find: (seen) => !isFor(seen, /kimi/i) && breaks(seen, 'hash-tool-ids', { format: 'anthropic' }),
  },
  { refusedBy: "OpenAI's reasoning models", hint: /max_tokens/, find: olderLimit },
  {
    refusedBy: "Gemini's compatible endpoint and Mistral",
    hint: /extra|unknown|unrecogni|additional|store|cache_key/i,
    find: (seen) => isOpenEnded(seen) && hasFields(seen, ['store', 'prompt_cache_key'], "is an option of OpenAI's own"),
  },
  {
    refusedBy: 'Anthropic, Bedrock and Vertex',
    hint: /extra|unknown|unrecogni|additional|context_management/i,
    find: (seen) =>
      hasSignedThinking(seen) &&
      betaFlags(seen.headers).length === 0 &&
      hasFields(seen, ['context_management'], 'is a beta field, sent with no anthropic-beta header'),
  },
  { refusedBy: 'Anthropic', hint: /temperature/i, find: samplingBesideThinking },
  {
    refusedBy: 'Groq and Cerebras',
    hint: /reasoning_content.{0,40}(not (allowed|permitted|supported)|unsupported|unknown)/i,
    find: reasoningOutsideLoop,
  },
  { refusedBy: 'DeepSeek and Kimi in thinking mode', hint: /reasoning|thinking/i, find: callWithoutReasoning },
  {
    refusedBy: 'OpenAI. A server that ignores it writes a whole reply that nobody reads.',
    hint: /generate/,
    find: ({ body, subject }) =>
      body.generate === false &&
      subject.capture.transport !== 'websocket' &&
      has(['generate'], 'marks a WebSocket warm-up, but the request came over HTTP', { rule: 'refuse-websocket' }),
  },
  {
    refusedBy: 'Gemini 3',
    hint: /signature/i,
    find: (seen) => !isFor(seen, /gemini-[12]/) && !isOpenEnded(seen) && breaks(seen, 'fill-missing-signatures'),
  },
  {
    refusedBy: 'Anthropic, also on Vertex and Bedrock',
    hint: /signature/i,
    find: (seen) => hasSignedThinking(seen) && breaks(seen, 'drop-unsigned-thinking'),
  },
  { refusedBy: 'Anthropic', hint: /thinking/i, find: lostThinking },
  {
    refusedBy: 'OpenAI, while store is false',
    hint: /stor|not found|reasoning/i,
    find: (seen) =>
      blame(seen, [findRule('drop-unstored-reasoning')], { alongside: [findRule('include-encrypted-reasoning')] }),
  },
  {
    refusedBy: 'OpenAI',
    hint: /reasoning/i,
    find: (seen) => !answersWithReasoning(seen) && breaks(seen, 'drop-foreign-reasoning'),
  },
  {
    refusedBy: 'xAI, and others that cannot say which item it is',
    hint: /any variant/,
    isRare: true,
    find: (seen) => !templateFailed(seen) && nullMembers(seen),
  },
  {
    refusedBy: 'Gemini, beside functions',
    hint: /tool use with|(built-in|hosted|search|multiple) tools/i,
    isRare: true,
    find: (seen) => !templateFailed(seen) && breaks(seen, 'drop-hosted-tools'),
  },
  ofTemplates(/(one|single|parallel|multiple) tool.?calls?/i, 'one-call-a-turn'),
  ofTemplates(/no user|user (message|query)/i, 'add-user-message'),
  ofTemplates(/last (role|message)|prefill/i, 'end-with-user'),
  ofTemplates(/concatenate|expected (a )?string/i, 'join-text-parts'),
  ofTemplates(/NoneType|\bnull\b/, 'fill-null-content'),
];
