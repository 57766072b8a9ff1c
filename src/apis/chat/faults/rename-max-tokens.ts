import { z } from 'zod';
import { defineRequestRule, type Found, needed, type Rule, type Seen } from '../../../faults/define';
import { ASK } from '../../../faults/examples/requests';
import { identifyServer } from '../../../faults/identify-server';
import { refusedFields, wasAccepted } from '../../../faults/refusals';
import { asNumber } from '../../../model/json';
import { remove, rename } from '../../../wire/edit';

const other = (name: unknown): string => (name === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens');

const messages = [ASK];

function refused(seen: Seen, rule: Rule): Found | null {
  const fields = refusedFields(seen.said, seen.body).map(([first]) => String(first));
  const advised = /use\W+(max_(?:completion_)?tokens)/i.exec(seen.said)?.[1];
  // An error that names no field can only mean the newer name.
  const unnamed = /max_/.test(seen.said) || fields.length > 0 ? undefined : 'max_completion_tokens';
  const from = advised ? other(advised) : (fields.find((field) => /^max_(completion_)?tokens$/.test(field)) ?? unnamed);
  const fix = from ? needed(seen, [rule, { to: other(from) }]) : [];
  return from && fix.length
    ? { path: [from], message: `The server refuses ${from}, and takes ${other(from)}.`, fix }
    : null;
}

function ignored(seen: Seen, rule: Rule): Found | null {
  const { body, subject } = seen;
  const limit = asNumber(body.max_completion_tokens);
  if (limit === undefined || body.max_tokens || !wasAccepted(subject)) return null;
  const { output = 0, reasoning = 0 } = subject.response?.reply.usage ?? {};
  const overran = (output - reasoning) / (asNumber(body.n) ?? 1) > limit;
  if (!overran && identifyServer(subject)?.profile !== 'ollama') return null;
  const proof = overran ? `The reply has ${output} tokens, so the server` : 'Ollama';
  const message = `${proof} ignores max_completion_tokens, and the limit of ${limit} is lost.`;
  return {
    path: ['max_completion_tokens'],
    lost: true,
    message,
    fix: needed(seen, [rule, { to: 'max_tokens' }]),
  };
}

export const renameMaxTokens = defineRequestRule({
  id: 'rename-max-tokens',
  title: 'Rename the output limit',
  description:
    "OpenAI's reasoning models refuse `max_tokens`. Mistral refuses `max_completion_tokens`, and Ollama ignores it.",
  group: 'Request fields',
  apis: ['chat'],
  options: z.object({
    to: z
      .enum(['max_completion_tokens', 'max_tokens'])
      .default('max_completion_tokens')
      .describe('The name that the server reads.'),
  }),
  request({ body }, { to }) {
    const from = other(to);
    // Text completions know only the older name.
    if (body[from] === undefined || (body.prompt !== undefined && from === 'max_tokens')) return [];
    return [typeof body[to] === 'number' ? remove([from]) : rename([from], to)];
  },
  finding: {
    id: 'max-tokens-field',
    title: 'The output limit has the wrong name',
    description: 'The limit is `max_tokens` on some servers and `max_completion_tokens` on others.',
    affects: "OpenAI's reasoning models and Mistral, which refuse, and Ollama, which ignores it",
    wording: /max_(completion_)?tokens|^Extra inputs are not permitted$/m,
    unprompted: true,
    find: (seen, rule) => (seen.said ? refused(seen, rule) : ignored(seen, rule)),
    examples: {
      Mistral: {
        request: { messages, max_completion_tokens: 800 },
        reply: {
          status: 422,
          body: { detail: [{ loc: ['body', 'max_completion_tokens'], msg: 'Extra inputs are not permitted' }] },
        },
        finds: 'error',
        says: 'takes max_tokens',
      },
      'A reply longer than the limit': {
        request: { messages, max_completion_tokens: 5 },
        reply: {
          body: {
            choices: [{ message: { content: 'Done' }, finish_reason: 'stop' }],
            usage: { completion_tokens: 90 },
          },
        },
        finds: 'warning',
      },
      'A limit that is only too high': {
        request: { messages, max_tokens: 800_000 },
        refusal: 'max_tokens is too large: 800000.',
        finds: null,
      },
    },
  },
  examples: {
    'To the new name': {
      request: { max_tokens: 800 },
      refusal:
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      says: 'takes max_completion_tokens',
      becomes: { max_completion_tokens: 800 },
    },
    'Both names': {
      options: { to: 'max_tokens' },
      request: { max_tokens: 800, max_completion_tokens: 800 },
      becomes: { max_tokens: 800 },
    },
    'A text completion': { url: '/v1/completions', request: { prompt: 'Once', max_tokens: 8 } },
  },
});
