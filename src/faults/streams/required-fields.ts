import { apisWith, mendingOf } from '../../apis/dialects';
import type { JsonObject } from '../../model/json';
import type { Edit } from '../../wire/edit';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried, whole } from '../define/reply-check';
import { CREATED, chunk, completion, MESSAGE_START, RESPONSE } from '../examples/replies';
import { clientCopes } from '../support/answer';
import { editPayloads } from './support/payloads';
import { shortfalls } from './support/shortfalls';

const SIGNS = {
  short: ['warning', (what) => `The reply ${what}, which its API's schema does not allow.`],
  lax: ['info', (what) => `The reply ${what}. Only strictly typed clients look at that.`, 'needsEveryMember'],
} satisfies Signs;

const MOST_NAMED = 4;
/** What many servers leave out, and most clients do without. */
const isBookkeeping = ({ op, path }: Edit, streamed: boolean): boolean =>
  op === 'set' && (streamed ? /^(response.created_at|.*annotations)$/ : /^(id|created(_at)?|model)$/).test(path.join());

const text = chunk({ content: 'Hi' });
const counting = (usage: JsonObject): JsonObject[] => [{ ...text, usage }];
const about = { id: 'c', object: 'chat.completion.chunk', model: 'm' };
const counts = { prompt_tokens: 5, completion_tokens: 2 };
const dated = (created?: number): JsonObject[] => [{ ...about, ...text, created }];
const detailed = (input_tokens_details: JsonObject): JsonObject => ({
  ...CREATED,
  response: { ...RESPONSE, usage: { input_tokens_details } },
});

const rule = defineReplyRule({
  id: 'fill-required-fields',
  title: "Fill in what the API's schema requires",
  description:
    'Gives each object of a reply the members that strictly typed clients require of it, and a number where one is ' +
    'quoted or has a fraction. A missing count is 0, and an object that is optional and empty is left out.',
  apis: apisWith('required'),
  reply({ request, status, streamed, note }) {
    const { required } = mendingOf(request.api);
    if (!required || status !== 200) return null;
    let opening: JsonObject = {};
    return editPayloads((payload) => {
      const found = shortfalls(payload, required, request, opening);
      if (!opening.id && payload.id) opening = payload;
      const isLax = found.every(({ edit }) => isBookkeeping(edit, streamed));
      const named = found.slice(0, MOST_NAMED).map(({ what }) => what);
      if (found.length > 0) note?.(isLax ? SIGNS.lax : SIGNS.short, named.join(' and '));
      return found.map(({ edit }) => edit);
    });
  },
});

const lastLine = { model: 'm', created_at: '', message: { role: 'assistant', content: 'Hi' }, done_reason: 'stop' };
const undated = { ...CREATED, response: { id: 'resp_1', output: [] } };
const thinking = { type: 'content_block_start', index: 0, content_block: { type: 'thinking' } };

const check = defineReplyCheck({
  id: 'required-field-missing',
  title: 'An object without a member that its API requires',
  description: "The reply does not fit its API's schema. It is noted until the client has gone on from such a reply.",
  affects: 'Strictly typed clients, such as Zed, Codex and those built on Pydantic or Zod, fail to parse the reply.',
  rule,
  run: (subject) => (clientCopes(subject) ? [] : tried(subject, rule).reports(SIGNS)),
  examples: [
    ['Empty usage', 'warning', counting({}), { says: 'an empty `usage`', becomes: [text] }],
    ['Usage without its total', 'warning', counting(counts), { becomes: counting({ ...counts, total_tokens: 7 }) }],
    ['A time with a fraction', 'warning', dated(1.5), { becomes: dated(1) }],
    ['No time', 'warning', dated(), { says: 'lacks `created`' }],
    [
      'A last chunk with only a cost',
      'warning',
      [...dated(1), { choices: [], cost: 0 }],
      { becomes: [...dated(1), { choices: [], cost: 0, ...about, created: 1 }] },
    ],
    ['No time in a whole reply', 'info', whole({ ...about, ...completion({ content: 'Hi' }) })],
    [
      'No kind in a whole reply',
      'warning',
      whole({ id: 'c', created: 1, model: 'm', ...completion({ content: 'Hi' }) }),
    ],
    ['A last line that is not done', 'warning', [lastLine], { api: 'ollama', becomes: [{ ...lastLine, done: true }] }],
    ['No time in an event', 'info', [undated], { api: 'responses' }],
    [
      'The same, for a typed client',
      'warning',
      [undated],
      { api: 'responses', headers: [['user-agent', 'OpenAI/Java 4']] },
    ],
    ['Details without their count', 'warning', [detailed({ audio_tokens: 0 })], { api: 'responses' }],
    ['A block without its text', 'warning', [MESSAGE_START, thinking], { api: 'anthropic' }],
    ['A member that we do not know', null, [{ ...text, timings: {} }]],
  ],
});

export const requiredFields = faultOf(check);
