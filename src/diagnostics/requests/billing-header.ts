import { formatPath, type JsonObject } from '../../model/json';
import { BILLING_LINE, billingLines, isAnthropicHost } from '../../rules/requests/drop-billing-header';
import { ASK, text } from '../../rules/requests/history/examples';
import { defineFault } from './support/fault';

const billed = (hash: string): JsonObject => ({
  system: [text(`x-anthropic-billing-header: cc_version=2.1.0; cch=${hash};`), text('You write code.')],
  messages: [ASK],
});

export const billingHeader = defineFault({
  id: 'billing-header',
  title: "Claude Code's billing line defeats the prompt cache",
  description:
    'The system prompt opens with a line that changes between requests. Only Anthropic removes it, so other servers read the whole prompt again. `CLAUDE_CODE_ATTRIBUTION_HEADER=0` also turns it off.',
  affects: 'Servers with a prefix cache, and Bedrock, which refuses it',
  apis: ['anthropic'],
  wording: /billing-header.{0,40}(reserved|not (be|allowed))/i,
  unprompted: true,
  fix: [{ rule: 'drop-billing-header' }],
  find({ url, body, subject }) {
    const [line] = isAnthropicHost(url) ? [] : billingLines(body);
    if (!line) return null;
    const [before] = subject.previous?.prompt.system ?? [];
    const lineOf = (words: string): string | undefined => BILLING_LINE.exec(words)?.[0];
    const lost = before?.kind === 'text' && lineOf(before.text) !== lineOf(line.text);
    const effect = lost
      ? 'has changed since the last turn, so a prompt cache misses'
      : 'can change between requests, and a prompt cache then misses';
    return {
      path: line.path,
      lost,
      message: `The billing line at ${formatPath(line.path)} ${effect} from the first token.`,
    };
  },
  examples: [
    { title: 'On the first turn', api: 'anthropic', request: billed('90c4e'), finds: 'info' },
    {
      title: 'Changed since the turn before',
      api: 'anthropic',
      previous: { request: billed('17ab0'), reply: { body: { type: 'message', content: [text('Done')] } } },
      request: billed('90c4e'),
      finds: 'warning',
    },
    {
      title: 'Toward Anthropic',
      api: 'anthropic',
      url: 'https://api.anthropic.com/v1/messages',
      request: billed('90c4e'),
      finds: null,
    },
  ],
});
