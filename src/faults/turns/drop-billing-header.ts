import type { Part } from '../../model/prompt';
import { upstreamOf } from '../../model/settings';
import { blame, defineConstraint, replacing } from '../define';
import { requestOf } from '../examples/constraints';
import { ASK, text } from '../support/sketch';

const BILLING_LINE = /^\s*x-anthropic-billing-header:.*(\r?\n)*/;

const lineOf = (part: Part | undefined): string | undefined =>
  part?.kind === 'text' ? BILLING_LINE.exec(part.text)?.[0] : undefined;

const billed = (hash: string) => ({
  system: [text(`x-anthropic-billing-header: cc_version=2.1.0; cch=${hash};`), text('You write code.')],
  messages: [ASK],
});

export const dropBillingHeader = defineConstraint({
  id: 'drop-billing-header',
  title: "Drop Claude Code's billing line",
  description:
    'Claude Code opens its system prompt with a line that changes between requests, so other servers never hit their prompt cache. This removes it, except toward Anthropic.',
  group: 'Request fields',
  apis: ['anthropic', 'bedrock'],
  find: ({ system }, { url }) =>
    system.flatMap((part) => {
      if (part.kind !== 'text' || !lineOf(part) || upstreamOf(url) === 'api.anthropic.com') return [];
      const rest = part.text.replace(BILLING_LINE, '');
      return replacing('is a billing line', part, ...(rest.trim() ? [{ ...part, text: rest }] : []));
    }),
  finding: {
    id: 'billing-header',
    title: "Claude Code's billing line defeats the prompt cache",
    description:
      'The system prompt opens with a line that changes between requests. Only Anthropic removes it, so other servers read the whole prompt again. `CLAUDE_CODE_ATTRIBUTION_HEADER=0` also turns it off.',
    affects: 'Servers with a prefix cache, and Bedrock, which refuses it',
    wording: /billing-header.{0,40}(reserved|not (be|allowed))/i,
    unprompted: true,
    find(seen, rule) {
      const [before] = seen.subject.previous?.prompt.system ?? [];
      const lost = before?.kind === 'text' && lineOf(before) !== lineOf(seen.prompt.system[0]);
      const effect = lost
        ? 'has changed since the last turn, so a prompt cache misses'
        : 'can change between requests, and a prompt cache then misses';
      const found = blame(seen, [rule], { because: `which ${effect} from the first token` });
      return found && { ...found, lost };
    },
    examples: {
      'Changed since the turn before': {
        previous: {
          request: requestOf('anthropic', billed('17ab0')),
          reply: { body: { type: 'message', content: [] } },
        },
        prompt: billed('90c4e'),
        finds: 'warning',
      },
    },
  },
  examples: {
    'Toward a local server': {
      prompt: billed('90c4e'),
      becomes: { system: [text('You write code.')], messages: [ASK] },
      finds: 'info',
    },
    'Toward Anthropic': { api: 'anthropic', url: 'https://api.anthropic.com/v1/messages', prompt: billed('90c4e') },
  },
});
