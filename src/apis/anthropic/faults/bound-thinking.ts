import { cacheBreakOf } from '../../../faults/cache/cache-prefix-broken';
import { defineRequestRule, type Found, needed, type Rule, type RuleRequest, type Seen } from '../../../faults/define';
import { ASK, assistant, NEXT, text, thinking } from '../../../faults/examples/requests';
import { sealOf } from '../../../faults/reasoning/seals';
import { thoughtsIn } from '../../../faults/reasoning/thoughts';
import { placeNamedIn, wasAccepted } from '../../../faults/refusals';
import { betaFlags } from '../../../faults/support/fields';
import { asArray, asObject, formatPath, isObject } from '../../../model/json';
import { type Edit, set } from '../../../wire/edit';
import { readAnthropicPrompt } from '../read-request';

const FLAG = 'thinking-binding-controls-2026-08-01';
const BINDING = { prefix_mismatch_behavior: 'drop_block' };

function allowDrops(request: RuleRequest): Edit | null {
  const { thinking } = request.body;
  if (!isObject(thinking)) {
    // The models that bind their thinking also think when the request does not mention it.
    const hasThought = thoughtsIn(readAnthropicPrompt(request.body).messages).length > 0;
    return hasThought ? set(['thinking'], { type: 'adaptive', block_binding: BINDING }) : null;
  }
  const binding = asObject(thinking.block_binding);
  if (thinking.type === 'disabled' || binding.prefix_mismatch_behavior) return null;
  return set(['thinking', 'block_binding'], { ...binding, ...BINDING });
}

/** Models from before thinking was bound, and those of other makers. */
const NEVER_BINDS = /claude-(3|\w+-4)|^(?!.*(claude|fable))./i;

/** What the reply itself reports. */
function reported({ subject, body }: Seen): Found | null {
  const first = asObject(subject.response?.frames[0]?.json);
  const all = asArray(asObject(first.message ?? first).input_transformations).map(asObject);
  const dropped = all.find(({ type, reason }) => type === 'thinking_dropped' && reason === 'prefix_binding_mismatch');
  if (!dropped) return null;
  const path = placeNamedIn(String(dropped.path), body);
  const message = `The server dropped ${path ? `the thinking block at ${formatPath(path)}` : 'a thinking block'}, since the prompt before it has changed.`;
  return { path, message, lost: true };
}

function foreseen(seen: Seen, rule: Rule): Found | null {
  const broken = NEVER_BINDS.test(seen.prompt.model ?? '') ? null : cacheBreakOf(seen.subject);
  // Thinking itself is not part of what later thinking is bound to.
  if (!broken || broken.section === 'model' || broken.cause.endsWith('reasoning')) return null;
  const from = broken.section === 'messages' ? Number(broken.path[1]) : -1;
  const block = thoughtsIn(seen.prompt.messages.slice(from + 1)).find(sealOf);
  const fix = block ? needed(seen, rule) : [];
  if (!block || !fix.length) return null;
  const message = `The thinking block at ${formatPath(block.path)} was signed before ${broken.description}. This server took it, but accounts that bind thinking to its prompt are refused.`;
  return { path: block.path, message, fix };
}

function refused(seen: Seen, rule: Rule): Found {
  const path = placeNamedIn(seen.said, seen.body);
  const rules = seen.subject.capture.changes.filter(({ leg }) => leg === 'request').map(({ rule }) => rule);
  const hint = rules.length ? ` These rules changed the request: ${rules.join(', ')}.` : '';
  const block = path ? `The thinking block at ${formatPath(path)}` : 'A thinking block';
  const message = `${block} was made under another system prompt, tool list or history.${hint}`;
  return { path, message, fix: needed(seen, rule) };
}

const SIGNED = [thinking('c2ln'), text('Done')];
const CHANGED = { system: 'Use spaces.', messages: [ASK, assistant(SIGNED), NEXT] };
const FIRST = {
  request: { system: 'Use tabs.', messages: [ASK] },
  reply: { body: { type: 'message', content: SIGNED } },
};
const DROPPED = { type: 'thinking_dropped', path: 'messages.1.content.0', reason: 'prefix_binding_mismatch' };

export const dropUnboundThinking = defineRequestRule({
  id: 'drop-unbound-thinking',
  title: 'Let Anthropic drop thinking whose prompt changed',
  description:
    'Newer Claude models bind each thinking block to the prompt before it. This asks the server to drop a block whose prompt has changed, instead of refusing the request. A behaviour that the client chose stays.',
  group: 'Reasoning',
  apis: ['anthropic'],
  safety: 'lossy',
  request(request) {
    const edit = allowDrops(request);
    if (!edit) return [];
    // Bedrock takes the flags in the body.
    const { anthropic_version, anthropic_beta } = request.body;
    if (/^bedrock/.test(String(anthropic_version))) {
      return [edit, set(['anthropic_beta'], [...new Set([...asArray(anthropic_beta), FLAG])])];
    }
    const flags = new Set([...betaFlags(request.headers), FLAG]);
    return { body: [edit], headers: { 'anthropic-beta': [...flags].join(',') } };
  },
  finding: {
    id: 'thinking-bound-to-prefix',
    title: 'The prompt before a thinking block has changed',
    description:
      'The server binds each thinking block to the system prompt, tools and messages before it. The client changed one of them, or a request rule was switched in mid-conversation.',
    affects: 'The newest Claude models',
    wording: /bound to a different conversation|prefix_mismatch_behavior`? to/,
    unprompted: true,
    find(seen, rule) {
      if (seen.said) return refused(seen, rule);
      return wasAccepted(seen.subject) ? (reported(seen) ?? foreseen(seen, rule)) : null;
    },
    examples: {
      'An account that does not bind yet': {
        previous: FIRST,
        request: CHANGED,
        reply: FIRST.reply,
        finds: 'info',
        says: 'was signed before line 1 of the system prompt changed',
      },
      'The server drops the block': {
        request: CHANGED,
        reply: { body: { ...FIRST.reply.body, input_transformations: [DROPPED] } },
        finds: 'warning',
        says: 'dropped the thinking block at messages[1].content[0]',
        unrepairable: true,
      },
      'An older model': { previous: FIRST, request: { ...CHANGED, model: 'claude-sonnet-4-5' }, reply: FIRST.reply },
    },
  },
  examples: {
    'A changed system prompt': {
      headers: [['anthropic-beta', 'effort-2025-11-24']],
      request: { ...CHANGED, thinking: { type: 'adaptive' } },
      becomes: { ...CHANGED, thinking: { type: 'adaptive', block_binding: BINDING } },
      headersBecome: { 'anthropic-beta': `effort-2025-11-24,${FLAG}` },
      refusal:
        'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
      says: 'messages[1].content[0]',
    },
    'The client chose for itself': {
      request: { thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'error' } } },
    },
  },
});
