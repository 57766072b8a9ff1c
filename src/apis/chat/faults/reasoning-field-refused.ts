import { defineRequestCheck, type Seen } from '../../../faults/define';
import { ASK, assistant, NEXT } from '../../../faults/examples/requests';
import { followsOwnReply } from '../../../faults/reasoning/restore-reasoning';
import { REFUSES_FIELD, refusedOfKind } from '../../../faults/refusals/refused-fields';
import type { RuleChoice } from '../../../model/finding';
import { formatPath } from '../../../model/json';

/** The field that this server would read the reasoning from, where its error or its earlier reply shows one. */
function otherName(seen: Seen, refused: string[]): string | undefined {
  const { previous } = seen.subject;
  const blocks = followsOwnReply(seen) ? (previous?.reply.choices[0].blocks ?? []) : [];
  const own = blocks.filter(({ kind }) => kind === 'reasoning').flatMap(({ sources }) => sources);
  const reasons = own.length > 0 || /magistral/i.test(seen.prompt.model ?? '');
  const candidates = [
    ...own.filter((source) => /^(reasoning(_content)?|content)$/.test(source)),
    // The wordings of Groq and Cerebras, and of Mistral.
    ...(/is unsupported/.test(seen.said) ? ['reasoning'] : []),
    ...(/extra_forbidden|Extra inputs/.test(seen.said) && reasons ? ['content'] : []),
  ];
  return candidates.find((name) => !refused.includes(name));
}

const request = { messages: [ASK, assistant('Done', { reasoning_content: 'Use npm.' }), NEXT] };
const loc = ['body', 'messages', 1, 'assistant', 'reasoning_content'];

export const reasoningFieldRefused = defineRequestCheck({
  id: 'reasoning-field-refused',
  title: 'The server refuses reasoning under this name',
  description: 'The client passes reasoning back in a field that the server does not allow in a message.',
  affects: 'Groq, Cerebras and Mistral',
  apis: ['chat'],
  wording: REFUSES_FIELD,
  find(seen) {
    const paths = refusedOfKind(seen, 'reasoning');
    const [path] = paths;
    if (!path) return null;
    const refused = [...new Set(paths.map((each) => String(each.at(-1))))];
    const to = otherName(seen, refused);
    // Renaming leaves lists in place, since they carry signatures.
    const dropped = to ? refused.filter((field) => !/^reasoning(_content|_text)?$/.test(field)) : refused;
    const fix: RuleChoice[] = to ? [{ rule: 'rename-history-reasoning', options: { to, keep: false } }] : [];
    const fields = dropped.map((field) => `messages[*].${field}`);
    if (fields.length > 0) fix.push({ rule: 'drop-request-fields', options: { fields } });
    const instead = to ? ` It reads reasoning from ${to}.` : '';
    return { path, fix, message: `The server does not allow ${formatPath(path)}.${instead}` };
  },
  examples: {
    Groq: {
      request,
      refusal:
        "'messages.1' : for 'role:assistant' the following must be satisfied[('messages.1' : property 'reasoning_content' is unsupported)]",
      says: 'It reads reasoning from reasoning.',
    },
    'A Mistral model that reasons': {
      request: { ...request, model: 'magistral-small' },
      reply: {
        status: 422,
        body: { detail: [{ type: 'extra_forbidden', loc, msg: 'Extra inputs are not permitted' }] },
      },
      finds: 'error',
      says: 'It reads reasoning from content.',
    },
    'A server with no place for it': { request, refusal: "Unknown parameter: 'messages[1].reasoning_content'." },
  },
});
