import { breachesOf, choiceOf, defineRequestRule, type Found, type Rule, type Seen } from '../../../faults/define';
import { completion } from '../../../faults/examples/replies';
import { ASK, calling, toolMessage } from '../../../faults/examples/requests';
import { RESTORE } from '../../../faults/reasoning/restore-reasoning';
import { asArray, asObject, asString, formatPath, type Json, type JsonObject } from '../../../model/json';
import type { Message } from '../../../model/prompt';
import { changes } from '../../../wire/changes';
import type { Edit } from '../../../wire/edit';

/** Encrypted entries arrive whole, so they are never fragments. */
const TEXT_FIELDS = new Map<unknown, string>([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

const agree = (a: Json | undefined, b: Json | undefined): boolean => !a || !b || a === b;

/** The entries with each fragment joined to the one before it. Of two signatures, each ends its own block. */
function joined(entries: Json[]): Json[] {
  const signatures = new Set(entries.map((entry) => asObject(entry).signature).filter(Boolean));
  const whole: Json[] = [];
  for (const entry of entries) {
    const [last, next] = [asObject(whole.at(-1)), asObject(entry)];
    const field = TEXT_FIELDS.get(next.type);
    const isEnded = signatures.size > 1 && last.signature && last.signature !== next.signature;
    if (!field || last.type !== next.type || last.index !== next.index || !agree(last.id, next.id) || isEnded) {
      whole.push(entry);
      continue;
    }
    const kept = Object.entries(last).filter(([key, value]) => (value ?? '') !== '' || !(key in next));
    const text = `${asString(last[field]) ?? ''}${asString(next[field]) ?? ''}`;
    whole[whole.length - 1] = { ...last, ...next, ...Object.fromEntries(kept), [field]: text };
  }
  return whole;
}

const lacksDetails = ({ parts }: Message): boolean =>
  parts.some(({ kind }) => kind === 'tool_call') && !parts.some(({ sources }) => sources.includes('reasoning_details'));

function turnWithoutDetails({ said, prompt }: Seen): Message | undefined {
  if (!/preserved|thought.signature/i.test(said)) return undefined;
  const turns = prompt.messages.filter(({ role }) => role === 'assistant');
  if (/preserved/i.test(said)) return turns.findLast(lacksDetails) ?? turns.at(-1);
  const signsCalls = turns.some(({ parts }) => parts.some((part) => part.kind === 'tool_call' && part.signature));
  return signsCalls ? undefined : turns.findLast(lacksDetails);
}

function findBroken(seen: Seen, rule: Rule): Found | null {
  const path = breachesOf(seen, rule)[0]?.path.slice(0, 3);
  if (path) {
    const message = `${formatPath(path)} holds streamed fragments that were never joined, so a signature no longer matches its text.`;
    return { path, message, fix: [choiceOf(rule), ...(seen.said ? [RESTORE] : [])] };
  }
  const turn = turnWithoutDetails(seen);
  if (!turn) return null;
  const message = `The assistant turn at ${formatPath(turn.path)} lacks the signed reasoning that the server sent with it.`;
  return { path: turn.path, message, fix: [RESTORE] };
}

const ENCRYPTED = { type: 'reasoning.encrypted', data: 'YmxvYg' };
const detail = (more: JsonObject): JsonObject => ({ type: 'reasoning.text', index: 0, ...more });
const withDetails = (...details: JsonObject[]): JsonObject => ({
  messages: [ASK, calling('a', { reasoning_details: details.map(detail) }), toolMessage('a')],
});

export const mergeReasoningDetails = defineRequestRule({
  id: 'merge-reasoning-details',
  title: 'Join fragments of reasoning_details',
  description:
    'A client that keeps each streamed fragment as its own entry parts the text from its signature. This joins neighbours of the same type and index.',
  group: 'Reasoning',
  apis: ['chat'],
  request({ body }) {
    const edits: Edit[] = [];
    // This runs on every turn of a long history, where `flatMap` takes several times as long.
    asArray(body.messages).forEach((message, at) => {
      const entries = asObject(message).reasoning_details;
      if (!Array.isArray(entries) || entries.length < 2) return;
      for (const edit of changes(entries, joined(entries), ['messages', at, 'reasoning_details'])) edits.push(edit);
    });
    return edits;
  },
  finding: {
    id: 'reasoning-details-broken',
    title: 'Signed reasoning came back in fragments, or not at all',
    description:
      'OpenRouter passes `reasoning_details` on to Gemini and Claude, which verify them. The client dropped them, or kept each streamed fragment as an entry.',
    affects: 'Gemini and Claude, directly or through OpenRouter',
    wording:
      /reasoning.details|(Corrupted|Invalid) thought.signature|Thought signature is not valid|Invalid `?signature`? in `?thinking/i,
    unprompted: true,
    local: true,
    find: findBroken,
    examples: {
      'Dropped details': {
        previous: {
          request: { messages: [ASK] },
          reply: { body: completion(calling('a', { reasoning_details: [ENCRYPTED] })) },
        },
        request: { messages: [ASK, calling('a'), toolMessage('a')] },
        refusal: 'Gemini models require OpenRouter reasoning details to be preserved in each request.',
        repaired: { messages: [ASK, { reasoning_details: [ENCRYPTED] }, {}] },
      },
    },
  },
  examples: {
    'Two fragments and their signature': {
      request: withDetails({ text: 'Use ' }, { text: 'npm.' }, { signature: 'c2ln' }),
      becomes: withDetails({ text: 'Use npm.', signature: 'c2ln' }),
      refusal: 'Corrupted thought signature.',
      says: 'messages[1].reasoning_details holds streamed fragments',
    },
    'A summary and an encrypted entry stay apart': {
      request: withDetails({ type: 'reasoning.summary', summary: 'Chose npm.' }, ENCRYPTED),
    },
    'Blocks with their own signatures stay apart': {
      request: withDetails({ text: 'Use npm.', signature: 'b25l' }, { text: 'Go.', signature: 'dHdv' }),
    },
  },
});

/** A signature that is refused for this reason is valid again once the fragments are joined. */
export const hasFragments = (seen: Seen): boolean => breachesOf(seen, mergeReasoningDetails.rule).length > 0;
