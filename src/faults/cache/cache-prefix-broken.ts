import { findCacheBreak } from '../../conversation/cache-break';
import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import { upstreamOf } from '../../model/settings';
import type { CacheBreak } from '../../model/turn';
import type { Report } from '../check';
import { defineCheck } from '../define';
import { chatTool } from '../examples/replies';
import { RESTORE } from '../reasoning/restore-reasoning';
import { prefixTurns } from '../round-trips/examples';
import { slipsOf } from '../round-trips/slips';
import { shared } from '../support/answer';

const STABLE = [{ rule: 'stable-tool-order' }];

const isReordering = ({ cause }: CacheBreak): boolean => cause === 'tool-moved' || cause === 'keys-moved';

/** Reasoning that a rule has begun to put back costs the cache once, and that is no fault. */
const isRestored = ({ cause }: CacheBreak, { capture }: Subject): boolean =>
  cause === 'reasoning' && capture.changes.some(({ rule }) => rule === RESTORE.rule);

/** Agents add tools, switch models and prune history on purpose. They seldom mean to do these. */
const isAccident = (broken: CacheBreak): boolean =>
  isReordering(broken) || broken.section === 'system' || broken.cause === 'reasoning';

/** Where the prompt stops repeating that of the turn before, on the same server. */
export const cacheBreakOf = shared(({ api, capture, previous, request, response }): CacheBreak | null => {
  if (!request.prompt || previous?.upstream !== upstreamOf(capture.request.url)) return null;
  const before = { api: previous.api, prompt: previous.prompt, usage: previous.reply.usage };
  return findCacheBreak(before, { api, prompt: request.prompt, usage: response?.reply.usage ?? null });
});

function fixFor(broken: CacheBreak, subject: Subject): RuleChoice[] {
  if (isReordering(broken)) return STABLE;
  const slips = slipsOf(subject, 'dropped', 'edited', 'signature-lost', 'signature-changed');
  return broken.cause === 'reasoning' && slips.some(({ isOlder }) => isOlder) ? [RESTORE] : [];
}

/** For a request that continues no other. */
function shuffledTools({ toolOrder = [], request }: Subject): Report[] {
  const tools = request.prompt?.tools ?? [];
  const names = [...new Set(tools.map(({ name }) => name))];
  const at = names.findIndex((name, place) => name !== toolOrder[place]);
  const moved = tools.find(({ name }) => name === names[at]);
  if (!moved || names.length !== toolOrder.length || !names.every((name) => toolOrder.includes(name))) return [];
  const from = toolOrder.indexOf(moved.name) + 1;
  const message = `This agent sent the same tools before, with \`${moved.name}\` at place ${from} and not ${at + 1}. The two requests cannot share a cached prompt.`;
  return [{ severity: 'info', message, place: { leg: 'request', path: moved.path }, fix: STABLE }];
}

export const cachePrefixBroken = defineCheck({
  id: 'cache-prefix-broken',
  title: 'The prompt no longer starts as it did',
  description: 'Something early in the prompt changed since the last turn, so all that follows it is read again.',
  affects: 'Every server with a prefix cache: turns take longer and cost more.',
  run(subject) {
    const [{ previous }, broken] = [subject, cacheBreakOf(subject)];
    if (!previous) return shuffledTools(subject);
    if (!broken) return [];
    const [count, tokens] = [broken.tokens.toLocaleString('en-US'), broken.tokens === 1 ? 'token' : 'tokens'];
    const cost = broken.measured
      ? `The server read ${count} ${tokens} again`
      : `That costs about ${count} cached ${tokens}`;
    const aside =
      broken.cause === 'past-reasoning'
        ? ' Some servers drop the reasoning of a finished turn themselves, and then this cannot be helped.'
        : '';
    const isHarmless = (broken.measured && broken.tokens === 0) || isRestored(broken, subject);
    const severity = isAccident(broken) && !isHarmless ? 'warning' : 'info';
    const message = `Since exchange ${previous.exchange}, ${broken.description}. ${cost}.${aside}`;
    return [{ severity, message, place: { leg: 'request', path: broken.path }, fix: fixFor(broken, subject) }];
  },
  examples: {
    'Two tools change places': {
      ...prefixTurns({ tools: [chatTool('read'), chatTool('grep')] }, { tools: [chatTool('grep'), chatTool('read')] }),
      finds: 'warning',
      says: 'the tool `grep` moved from place 2 to place 1. That costs about 1,200 cached tokens',
    },
    'A schema has its keys in another order': {
      ...prefixTurns(
        { tools: [chatTool('read', { properties: {}, type: 'object' })] },
        { tools: [chatTool('read', { type: 'object', properties: {} })] },
      ),
      finds: 'warning',
      says: 'keys in another order',
    },
    'The system prompt has a clock in it': {
      ...prefixTurns({ system: 'Be brief.\nTime: 09:14' }, { system: 'Be brief.\nTime: 09:15' }),
      finds: 'warning',
      says: 'line 2 of the system prompt changed from “Time: 09:14” to “Time: 09:15”',
      unrepairable: true,
    },
    'A tool is added at the end': {
      ...prefixTurns({ tools: [chatTool('read')] }, { tools: [chatTool('read'), chatTool('grep')] }),
      finds: 'info',
      unrepairable: true,
    },
    'Only the spelling and a cache marker change': prefixTurns(
      { system: [{ type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } }] },
      {},
    ),
  },
});
