// What so many servers refuse that it is worth a mention even when one takes it.
import { thinkingMode } from '../../apis/common/requests/thinking-settings';
import { featuresOf } from '../../apis/features';
import { isCall, isReasoning } from '../../model/block';
import { allParts } from '../../model/prompt';
import { anyOf, blame, type Seen } from '../define';
import { RESTORE } from '../reasoning/restore-reasoning';
import { findRule } from '../rules';
import { betaFlags } from '../support/fields';
import { breaks, has, hasFields, IMAGE, isOpenEnded, type Risk, templateFailed, UNKNOWN } from './risk';

const isFor = ({ prompt }: Seen, model: RegExp): boolean => model.test(prompt.model ?? '');
const hasSignedThinking = (seen: Seen): boolean => featuresOf(seen.api).boundThinking === true;
const answersWithReasoning = ({ subject }: Seen): boolean =>
  subject.response?.reply.choices[0].blocks.some(isReasoning) ?? false;

const risk = (topic: RegExp, refusedBy: string, find: Risk['find']): Risk => ({
  odds: 'common',
  topic,
  refusedBy,
  find,
});

export const COMMON_RISKS = [
  risk(/developer|\brole/i, 'DeepSeek, older vLLM and Qwen templates', (seen) => breaks(seen, 'developer-to-system')),
  risk(/system|\brole/i, "Qwen's templates, and Anthropic's API on other servers", (seen) => {
    const { system, messages } = seen.prompt;
    const stray = messages.find(({ role }, at) => (at > 0 || system.length > 0) && /^(system|developer)$/.test(role));
    const rules = ['developer-to-system', 'merge-system-messages', 'system-to-user'].map((id) => findRule(id));
    const fix = stray && blame(seen, rules)?.fix;
    return (
      fix && has(stray.path, 'is a system message after the first system prompt or inside the conversation', ...fix)
    );
  }),
  risk(/\brole|alternat|consecutive|\border\b|sequence/i, 'Mistral and strict templates', (seen) => {
    return (isOpenEnded(seen) || templateFailed(seen)) && breaks(seen, 'alternate-roles');
  }),
  risk(IMAGE, "OpenAI's Chat Completions", (seen) => isOpenEnded(seen) && breaks(seen, 'move-tool-images')),
  risk(/(?<!request.)(\b|_)ids?\b/i, 'Anthropic and Mistral', (seen) => {
    // Kimi issues ids with punctuation, and wants them back.
    return !isFor(seen, /kimi/i) && breaks(seen, 'hash-tool-ids', { format: 'anthropic' });
  }),
  risk(/max_tokens/, "OpenAI's reasoning models", (seen) => {
    if (!isOpenEnded(seen) || !('max_tokens' in seen.body) || !isFor(seen, /(^|\/)(o\d|gpt-[5-9])/)) return null;
    const fix = { rule: 'rename-max-tokens', options: { to: 'max_completion_tokens' } };
    return has(['max_tokens'], 'is the older name of the limit, sent to a reasoning model', fix);
  }),
  risk(anyOf(UNKNOWN, /store|cache_key/), "Gemini's compatible endpoint and Mistral", (seen) => {
    return isOpenEnded(seen) && hasFields(seen, ['store', 'prompt_cache_key'], 'which only OpenAI needs');
  }),
  risk(anyOf(UNKNOWN, /context_management/), 'Anthropic, Bedrock and Vertex', (seen) => {
    if (!hasSignedThinking(seen) || betaFlags(seen.headers).length > 0) return null;
    return hasFields(seen, ['context_management'], 'a beta field, and no anthropic-beta header');
  }),
  risk(/temperature/i, 'Anthropic', (seen) => {
    const thinks = /^(enabled|adaptive)$/.test(thinkingMode(seen.body) ?? '');
    if (!hasSignedThinking(seen) || !thinks || (seen.body.temperature ?? 1) === 1) return null;
    const { model } = seen.prompt;
    const options = { models: [{ ...(model && { model }), drop: ['temperature'] }] };
    return has(['temperature'], 'is set while thinking is on', { rule: 'adapt-reasoning-controls', options });
  }),
  risk(/reasoning_content.{0,40}(not |un)[aprsk]/i, 'Groq and Cerebras', (seen) => {
    const parts = allParts(seen.prompt);
    const thought = parts.find(({ sources }) => sources.includes('reasoning_content'));
    if (!thought || parts.some(isCall) || answersWithReasoning(seen)) return null;
    const fix = { rule: 'rename-history-reasoning', options: { to: 'reasoning' } };
    return has(thought.path.slice(0, 2), 'has reasoning_content outside a tool loop', fix);
  }),
  risk(/reasoning|thinking/i, 'DeepSeek and Kimi in thinking mode', (seen) => {
    const mode = thinkingMode(seen.body);
    const reasons = mode ? mode !== 'disabled' : answersWithReasoning(seen) || isFor(seen, /deepseek|kimi/i);
    const turns = isOpenEnded(seen) && reasons ? seen.prompt.messages : [];
    const bare = turns.find(({ parts }) => parts.some(isCall) && !parts.some(isReasoning));
    const what = 'is a call without its reasoning, sent to a model that reasons';
    return bare && has(bare.path, what, RESTORE, { rule: 'fill-missing-reasoning' });
  }),
  risk(/generate/, 'OpenAI. A server that ignores it writes a whole reply that nobody reads.', ({ body, subject }) => {
    if (body.generate !== false || subject.capture.transport === 'websocket') return null;
    return has(['generate'], 'marks a WebSocket warm-up, but the request came over HTTP', { rule: 'refuse-websocket' });
  }),
  risk(/signature/i, 'Gemini 3', (seen) => {
    return !isFor(seen, /gemini-[12]/) && !isOpenEnded(seen) && breaks(seen, 'fill-missing-signatures');
  }),
  risk(/signature/i, 'Anthropic, also on Vertex and Bedrock', (seen) => {
    return hasSignedThinking(seen) && breaks(seen, 'drop-unsigned-thinking');
  }),
  risk(/thinking/i, 'Anthropic', (seen) => blame(seen, [findRule('disable-lost-thinking')], { ahead: [RESTORE] })),
  risk(/stor|not found|reasoning/i, 'OpenAI, while store is false', (seen) =>
    blame(seen, [findRule('drop-unstored-reasoning')], { alongside: [findRule('include-encrypted-reasoning')] }),
  ),
  risk(/reasoning/i, 'OpenAI', (seen) => !answersWithReasoning(seen) && breaks(seen, 'drop-foreign-reasoning')),
];
