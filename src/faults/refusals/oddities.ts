// Finds in a request the things that `risks.ts` lists, where no one rule's own search says enough.
import { isDeepStrictEqual } from 'node:util';
import { thinkingMode } from '../../apis/common/requests/thinking-settings';
import { featuresOf } from '../../apis/features';
import { isCall, isReasoning } from '../../model/block';
import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject, type JsonPath } from '../../model/json';
import { allParts } from '../../model/prompt';
import { blame, type Found, type Seen } from '../define';
import { RESTORE } from '../reasoning/restore-reasoning';
import { findRule } from '../rules';
import { isOptional, keywordsOf } from '../schemas/support/schemas';
import { pathsMatching, patternOf } from '../support/fields';
import { unusualTypes } from './leads';
import { fieldsOf } from './mentions';
import { optionalFields, optionsSpokenOf } from './options';
import { refusalOf } from './refusal';

export type Sighted = Found | false | null | undefined;

export const breaks = (seen: Seen, rule: string, options: JsonObject = {}): Sighted =>
  blame(seen, [[findRule(rule), options]]);

const has = (path: JsonPath, what: string, ...fix: RuleChoice[]): Found => ({
  path,
  message: `${formatPath(path)} ${what}.`,
  fix,
});

export function hasFields({ body }: Seen, names: string[], what: string): Sighted {
  const fields = names.filter((name) => pathsMatching(body, name).length > 0);
  const fix = [{ rule: 'drop-request-fields', options: { fields } }];
  return fields[0]
    ? { path: pathsMatching(body, fields[0])[0], message: `The request has ${fields.join(', ')}, ${what}.`, fix }
    : null;
}

/** A template that fails says where in its own source, and not what in the request. */
export const templateFailed = ({ subject }: Seen): boolean =>
  /Jinja|TemplateError|While executing|Error rendering prompt|chat.?template/i.test(refusalOf(subject)?.text ?? '');

export const isFor = ({ prompt }: Seen, model: RegExp): boolean => model.test(prompt.model ?? '');
/** Chat Completions leaves the order of turns, and the fields beside them, to each server. */
export const isOpenEnded = (seen: Seen): boolean => findRule('rename-max-tokens').apis.includes(seen.api);
export const hasSignedThinking = (seen: Seen): boolean => featuresOf(seen.api).boundThinking === true;
export const answersWithReasoning = ({ subject }: Seen): boolean =>
  subject.response?.reply.choices[0].blocks.some(isReasoning) ?? false;

export function misplacedSystem(seen: Seen): Sighted {
  const { system, messages } = seen.prompt;
  const stray = messages.find(({ role }, at) => (at > 0 || system.length > 0) && /^(system|developer)$/.test(role));
  const rules = ['developer-to-system', 'merge-system-messages', 'system-to-user'].map((id) => findRule(id));
  const fix = stray && blame(seen, rules)?.fix;
  return fix && has(stray.path, 'is a system message after the first system prompt or inside the conversation', ...fix);
}

export function olderLimit(seen: Seen): Sighted {
  if (!isOpenEnded(seen) || !('max_tokens' in seen.body) || !isFor(seen, /(^|\/)(o\d|gpt-[5-9])/)) return null;
  const fix = { rule: 'rename-max-tokens', options: { to: 'max_completion_tokens' } };
  return has(['max_tokens'], 'is the older name of the limit, sent to a reasoning model', fix);
}

export function samplingBesideThinking(seen: Seen): Sighted {
  const thinks = /^(enabled|adaptive)$/.test(thinkingMode(seen.body) ?? '');
  if (!hasSignedThinking(seen) || !thinks || (seen.body.temperature ?? 1) === 1) return null;
  const { model } = seen.prompt;
  const options = { models: [{ ...(model && { model }), drop: ['temperature'] }] };
  return has(['temperature'], 'is set while thinking is on', { rule: 'adapt-reasoning-controls', options });
}

export function callWithoutReasoning(seen: Seen): Sighted {
  const mode = thinkingMode(seen.body);
  const reasons = mode ? mode !== 'disabled' : answersWithReasoning(seen) || isFor(seen, /deepseek|kimi/i);
  const turns = isOpenEnded(seen) && reasons ? seen.prompt.messages : [];
  const bare = turns.find(({ parts }) => parts.some(isCall) && !parts.some(isReasoning));
  const what = 'is a call without its reasoning, sent to a model that reasons';
  return bare && has(bare.path, what, RESTORE, { rule: 'fill-missing-reasoning' });
}

export function reasoningOutsideLoop(seen: Seen): Sighted {
  const parts = allParts(seen.prompt);
  const thought = parts.find(({ sources }) => sources.includes('reasoning_content'));
  if (!thought || parts.some(isCall) || answersWithReasoning(seen)) return null;
  const fix = { rule: 'rename-history-reasoning', options: { to: 'reasoning' } };
  return has(thought.path.slice(0, 2), 'has reasoning_content outside a tool loop', fix);
}

export function lostThinking(seen: Seen): Sighted {
  const found = breaks(seen, 'disable-lost-thinking');
  return found && { ...found, fix: [RESTORE, ...(found.fix ?? [])] };
}

export const warmUpOverHttp = ({ body, subject }: Seen): Sighted =>
  body.generate === false &&
  subject.capture.transport !== 'websocket' &&
  has(['generate'], 'marks a WebSocket warm-up, but the request came over HTTP', { rule: 'refuse-websocket' });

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

export const rarerOptions = (seen: Seen, isNested: boolean): Sighted => {
  const fields = optionalFields(seen.body).filter(
    (field) => field.includes('[') === isNested && !EVERYWHERE.test(field),
  );
  return hasFields(seen, fields, 'which not every server knows');
};

export const spokenOptions = (seen: Seen): Sighted =>
  hasFields(
    seen,
    optionsSpokenOf(seen.body, refusalOf(seen.subject)?.ownWords ?? ''),
    'of which the error seems to speak',
  );

export function rarerKeywords(seen: Seen): Sighted {
  const keywords = keywordsOf(seen.prompt.tools).filter((key) => isOptional(key) && !/^(enum|additionalP)/.test(key));
  return breaks(seen, 'drop-schema-keywords', { keywords });
}

export const rarerBlocks = (seen: Seen): Sighted =>
  breaks(seen, 'unknown-parts-to-text', { types: unusualTypes(allParts(seen.prompt)) });
