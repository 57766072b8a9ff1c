import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { activate, asFix, mergeChoices } from '../../faults/rules';
import { wholeBody } from '../../model/capture';
import { headerValue } from '../../model/headers';
import { startRewrite } from '../rewrite';
import { keepsWordsOf } from './kept-words';
import { narrow } from './narrow';
import { isRepairable, searchRepair } from './search';
import { judge } from './trial';
import { BUDGET } from './trials';

const call = (id) => ({ id, type: 'function', function: { name: 'read', arguments: '{}' } });
const schema = { type: 'object', properties: { path: { type: 'string', pattern: '^a$', minLength: 1 } } };
const BODY = {
  model: 'm',
  stream: true,
  messages: [
    { role: 'developer', content: 'Use tabs.' },
    { role: 'user', content: [{ type: 'text', text: 'Read both.', cache_control: { type: 'ephemeral' } }] },
    { role: 'assistant', content: null, tool_calls: [call('call_1'), call('call_2')] },
    { role: 'tool', tool_call_id: 'call_1', content: 'First file' },
    { role: 'tool', tool_call_id: 'call_2', content: 'Second file' },
  ],
  tools: ['read', 'draw'].map((name) => ({
    type: 'function',
    function: { name, description: 'A tool.', parameters: schema },
  })),
  ...{ max_tokens: 500, temperature: 0.2, seed: 7, store: false, parallel_tool_calls: true, odd_option: { a: 1 } },
};
const HEAD = {
  method: 'POST',
  url: 'http://127.0.0.1:9000/v1/chat/completions',
  headers: [
    ['content-type', 'application/json'],
    ['authorization', 'Bearer test-key'],
    ['x-fast-lane', '1'],
  ],
};

/** Things that a server may secretly dislike, each with a word of the one step that is needed for it. */
const DISLIKES = {
  'developer-to-system': (body) => body.messages.some(({ role }) => role === 'developer'),
  'one-call-a-turn': (body) => body.messages.some(({ tool_calls }) => tool_calls?.length > 1),
  'x-fast-lane': (_, request) => headerValue(request.headers, 'x-fast-lane') !== undefined,
  pattern: (body) => JSON.stringify(body.tools ?? []).includes('"pattern"'),
  minLength: (body) => JSON.stringify(body.tools ?? []).includes('"minLength"'),
  ...Object.fromEntries(
    ['temperature', 'seed', 'store', 'odd_option'].map((field) => [field, (body) => field in body]),
  ),
};

const replying = (status, text) => ({
  ...{ status, statusText: '', at: 1, body: wholeBody(Buffer.from(text)) },
  headers: [['content-type', status === 200 ? 'text/event-stream' : 'application/json']],
});

/** `refuses` gives words, or a status and words, or nothing. */
async function search(refuses, policy = {}, { body = BODY, msPerAttempt = 0 } = {}) {
  const sent = [];
  const answer =
    (kind) =>
    async ({ request }) => {
      const json = JSON.parse(String(Buffer.from(request.body)));
      const said = refuses(json, request, sent.length);
      sent.push({ kind, json, accepted: !said });
      const [status, message] = Array.isArray(said) ? said : [400, said];
      return said ? replying(status, JSON.stringify({ error: { message } })) : replying(200, 'data: {}\n\n');
    };
  const draft = async (steps) => {
    const rewrite = startRewrite(activate(mergeChoices(steps)), HEAD);
    const bytes = Buffer.from(JSON.stringify(body));
    const edited = rewrite?.request(bytes);
    return {
      request: { ...HEAD, body: bytes, ...edited },
      changes: rewrite?.log.changes ?? [],
      losses: rewrite?.log.losses ?? [],
    };
  };
  const original = await draft([]);
  const first = { draft: original, ...judge(original, await answer('send')(original)) };
  const bench = { draft, send: answer('send'), probe: answer('probe'), elapsed: () => sent.length * msPerAttempt };
  const found = isRepairable(first)
    ? await searchRepair(first, bench, { lossy: true, isFree: true, forbidden: [], ...policy })
    : null;
  return { steps: found?.steps ?? null, sent, last: sent.at(-1) };
}

const NONSENSE = fc.stringMatching(/^E\d\d: (zorp|blick|quux)( (frell|wug|dax)){1,3}$/);
const disliking =
  (names, words = 'E17: zorp') =>
  (body, request) =>
    names.some((name) => DISLIKES[name](body, request)) && words;

describe('a server that refuses in words that nobody knows', () => {
  it('gets just the changes that it needs, within the budget, and nearly for free', async () => {
    const dislikes = fc.shuffledSubarray(Object.keys(DISLIKES), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(dislikes, NONSENSE, async (names, words) => {
        const { steps, sent, last } = await search(disliking(names, words));
        expect(steps).toHaveLength(names.length);
        for (const name of names) expect(JSON.stringify(steps)).toContain(`"${name}"`);
        expect(sent.length).toBeLessThanOrEqual(BUDGET.attempts + 1);
        expect(last).toMatchObject({ kind: 'send', accepted: true, json: { max_tokens: 500 } });
        for (const { json } of sent.slice(0, -1).filter(({ accepted }) => accepted)) expect(json.max_tokens).toBe(1);
      }),
      { numRuns: 40 },
    );
  });

  it('teaches nothing when it refuses by chance', async () => {
    const chances = fc.infiniteStream(fc.noBias(fc.nat(99)));
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(30, 60, 90), chances, async (percent, rolls) => {
        const { steps, sent } = await search((_, __, at) => (at === 0 || rolls.next().value < percent) && 'E17: zorp');
        expect(steps ?? []).toEqual([]);
        expect(sent.length).toBeLessThanOrEqual(BUDGET.attempts + 1);
      }),
      { numRuns: 40 },
    );
  });

  it('is asked no further than its first success where answers cost money', async () => {
    const { steps, sent } = await search(disliking(['seed']), { isFree: false });
    expect(steps).toEqual([{ rule: 'drop-request-fields', options: { fields: ['seed'] } }]);
    expect(sent.filter(({ accepted, kind }) => accepted || kind === 'probe')).toHaveLength(1);
  });

  it('gets only steps that lose nothing, unless others are allowed', async () => {
    const { steps } = await search(disliking(['store', 'developer-to-system']), { lossy: false });
    expect(steps.map((step) => asFix(step).lossy)).toEqual([false, false]);
    const { steps: none, sent } = await search(disliking(['seed']), { lossy: false });
    expect([none, sent.every(({ json }) => json.seed === 7)]).toEqual([null, true]);
  });

  it('does not get a rule that the user has switched off', async () => {
    const { sent } = await search(disliking(['seed']), { forbidden: ['drop-request-fields'] });
    expect(sent.every(({ json }) => json.seed === 7)).toBe(true);
  });

  it('loses the one tool that it cannot take, and never all of them', async () => {
    const named = (name) => (body) => body.tools?.some((tool) => tool.function.name.startsWith(name)) && 'E17: zorp';
    expect((await search(named('draw'))).steps).toEqual([{ rule: 'drop-tools', options: { names: ['draw'] } }]);
    expect((await search(named(''))).steps).toBeNull();
  });

  it('is given up on when the attempts or the time are spent, and always gets the whole conversation', async () => {
    const { steps, sent } = await search(() => 'E17: zorp');
    expect([steps, sent.length <= BUDGET.attempts + 1]).toEqual([null, true]);
    for (const { json } of sent)
      expect(JSON.stringify(json)).toMatch(/"model":"m".*Read both.*First file.*Second file/);
    expect((await search(() => 'E17: zorp', {}, { msPerAttempt: BUDGET.ms / 3 })).sent).toHaveLength(4);
  });
});

describe('a server that says what is wrong', () => {
  it('is followed from one complaint to the next', async () => {
    const { last, sent } = await search(
      (body) =>
        (body.messages[0].role === 'developer' && 'Unexpected message role.') ||
        (body.odd_option && 'What is oddOption?') ||
        (body.seed > 5 && 'seed: at most 5'),
    );
    expect([sent.length, last.json.seed, last.json.temperature]).toEqual([4, 5, 0.2]);
  });

  it.each([401, 402, 403, 408, 429])('ends the search with a %i', async (status) => {
    expect((await search(() => [status, 'seed is refused'])).sent).toHaveLength(1);
    expect((await search((body) => (body.seed ? 'seed is refused' : [status, 'Later']))).sent).toHaveLength(2);
  });

  it('is not searched for its own trouble where answers cost money', async () => {
    expect((await search(() => [500, 'Oops'], { isFree: false })).sent).toHaveLength(1);
  });
});

it("tells a draft that lacks a word of the user's, a result or the model", () => {
  const draftOf = (edit) => ({ request: { ...HEAD, body: Buffer.from(edit(JSON.stringify(BODY))) } });
  const keeps = keepsWordsOf(draftOf(String));
  const after = (from, to) => keeps(draftOf((text) => text.replace(from, to)));
  expect([after('Read both.', 'Note: Read\\nboth'), after('Use tabs.', '')]).toEqual([true, true]);
  expect([after('Read both', 'Read'), after('Second file', 'Second'), after('"m"', '"n"')]).toEqual([
    false,
    false,
    false,
  ]);
});

it('narrows any set to just what is needed', async () => {
  const all = Array.from({ length: 30 }, (_, at) => at);
  await fc.assert(
    fc.asyncProperty(fc.subarray(all, { minLength: 1 }), async (needed) => {
      expect(await narrow(all, async (items) => needed.every((item) => items.includes(item)))).toEqual(needed);
    }),
  );
});

it("a Gemini result's wrapper is no word that translation must keep", () => {
  const draft = (path, body) => ({
    request: { ...HEAD, url: `http://127.0.0.1:9000${path}`, body: Buffer.from(JSON.stringify(body)) },
  });
  const parts = [{ functionResponse: { name: 'list', response: { output: 'a.txt' } } }];
  const keeps = keepsWordsOf(draft('/v1beta/models/m:generateContent', { contents: [{ role: 'user', parts }] }));
  const translated = (content) => draft('/v1/chat/completions', { model: 'm', messages: [{ role: 'tool', content }] });
  expect([keeps(translated('a.txt')), keeps(translated('nothing'))]).toEqual([true, false]);
});

it("never drops an agent's only tool, though the server names it", async () => {
  const body = { ...BODY, messages: [BODY.messages[1]], tools: BODY.tools.slice(0, 1) };
  const { steps } = await search(({ tools }) => tools && "Function 'read' was rejected", {}, { body });
  expect(steps).toBeNull();
});
