import { describe, expect, test } from 'vitest';
import { ask, captureWith, KEY, turns } from '../fixtures/testing/captures';
import { Matcher } from './matcher';

const requestOf = (request, parts = {}) => captureWith({ request, ...parts }).request;
const numbered = (captures) => captures.map((capture, at) => ({ capture, number: at + 1, file: 'a.midstream' }));
const matcherOf = (request, matching?, parts = {}) =>
  new Matcher(numbered([captureWith({ request, ...parts })]), matching);
const matches = (recorded, received, matching?) => Boolean(matcherOf(recorded, matching).match(requestOf(received)));
const missOf = (recorded, received) => matcherOf(recorded).explain(requestOf(received), false, () => undefined);

const chat = (...messages) => ({ model: 'm', messages });
const system = (content) => chat({ role: 'system', content }, { role: 'user', content: 'Hi' });
const agent = (text) => system(`You are Claude Code, a tool.\n${text}`);
const toolOutput = (content) => chat({ role: 'user', content: 'Hi' }, { role: 'tool', tool_call_id: 'c', content });

const VOLATILE = [
  ['Run 0b9f3c1e-5a7d-4c2b-9e8f-1a2b3c4d5e6f', 'Run 7d1e2f3a-4b5c-4d6e-8f9a-0b1c2d3e4f5a'],
  ['Due 2026-01-01. Sent 2026-01-01T09:00:00Z', 'Due 2027-06-30. Sent 2027-06-30T17:45:10.5+02:00'],
  ['Date: Thu Jan 1 2026', 'Date: Wed June 30, 2027'],
  ['Open /home/ada/app/main.ts in /home/ada/app.', 'Open /Users/tom/src/x/main.ts in /tmp/tmp.Xk29dLq0Pz.'],
  ['Work in /home/ada', 'Work in C:\\Users\\tom'],
  ['Wall time: 0.02 seconds\nOutput: ok', 'Wall time: 1.5 seconds\nOutput: ok'],
  ["Today's date is 2026-01-01.", "Today's date is 2026-01-02."],
];

describe.each(VOLATILE)('%j and %j', (a, b) => {
  test("differ in the user's own words and instructions", () => {
    expect([matches(ask(a), ask(b)), matches(system(a), system(b))]).toEqual([false, false]);
    const withAgent = (text) => chat(...agent('').messages, { role: 'user', content: text });
    expect(matches(withAgent(a), withAgent(b))).toBe(false);
  });

  test("are the same in a tool's output, unless the match is exact", () => {
    expect(matches(toolOutput(a), toolOutput(b))).toBe(true);
    expect(matches(toolOutput(a), toolOutput(b), { match: 'exact' })).toBe(false);
  });

  test('are the same anywhere when the match is loose', () =>
    expect(matches(ask(a), ask(b), { match: 'loose' })).toBe(true));
});

test.each([
  [
    agent,
    ' - Primary working directory: /work\n - OS Version: Linux 6',
    ' - Primary working directory: C:\\a b\n - OS Version: Win',
    true,
  ],
  [
    agent,
    "Memory is at `/home/a/.claude/m/`. Today's date is",
    "Memory is at `/Users/b/.claude/m/`. Today's date is",
    true,
  ],
  [agent, "Today's date is 2026-01-01.", "Today's date is 2026-01-02.", true],
  [agent, 'Release on 2026-01-01.', 'Release on 2026-01-02.', false],
  [
    ask,
    '<environment_context><cwd>/a</cwd></environment_context>',
    '<environment_context><cwd>/b</cwd></environment_context>',
    true,
  ],
  [
    ask,
    "<system-reminder>\nToday's date is 1 May\n</system-reminder>",
    "<system-reminder>\nToday's date is 2 May\n</system-reminder>",
    true,
  ],
  [ask, '<system-reminder>Use tabs</system-reminder>', '<system-reminder>Use spaces</system-reminder>', false],
  [ask, 'Deploy to <env>test</env>', 'Deploy to <env>live</env>', false],
  [ask, 'Hi', 'Hi ', false],
  [toolOutput, 'Wrote /srv/app/a.txt', 'Wrote /srv/app/b.txt', false],
  [toolOutput, 'Got https://example.com/a/b', 'Got https://example.com/a/c', false],
  [toolOutput, 'Order 1234567890123456', 'Order 1234567890123457', false],
  [ask, 'The key REDACTED_KEY_0a1b2c3d is of REDACTED_EMAIL_1.', 'The key dummy is of bob@example.com.', true],
  [ask, 'Use REDACTED_KEY_1 now', 'Use it later', false],
  [ask, 'Use REDACTED_KEY_1', 'Use no key at all', false],
])('case %#: by default, %2$j and %3$j match: %4$j', (request, recorded, received, expected) =>
  expect(matches(request(recorded), request(received))).toBe(expected),
);

test('key order and who is asking do not count, and the model or a further message does', () => {
  const { messages } = ask('Hi');
  const [mine, yours] = [
    { model: 'm', messages, user: 'a' },
    { messages, model: 'm', metadata: { user_id: 'b' } },
  ];
  expect([matches(mine, yours), matches(mine, yours, { match: 'exact' })]).toEqual([true, false]);
  expect(matches({ model: 'm', messages }, { messages, model: 'm' }, { match: 'exact' })).toBe(true);
  expect(matches({ model: 'm', messages }, { model: 'n', messages })).toBe(false);
  expect(matches({ messages }, { messages: [...messages, ...messages] })).toBe(false);
});

test('any body matches where none was recorded', () => expect(matches('', ask('Hi'))).toBe(true));

test('the user chooses places and text to ignore, and headers to match', () => {
  const named = (name, more = {}) => ({ ...chat({ role: 'user', name, content: `Ticket T-${name.length}` }), ...more });
  const [recorded, received] = [named('a', { seed: 1 }), named('bb', { tools: [{}] })];
  const ignore = ['seed', 'tools', 'messages[*].name', /T-\d+/];
  expect(matches(recorded, received, { ignore })).toBe(true);
  for (const left of ignore)
    expect(matches(recorded, received, { ignore: ignore.filter((one) => one !== left) })).toBe(false);

  const parts = (value) => ({ url: `/v1/chat/completions?trace=${value}`, headers: [['X-Beta', value]] });
  const hit = (matching) => Boolean(matcherOf(ask('Hi'), matching, parts('a')).match(requestOf(ask('Hi'), parts('b'))));
  expect([
    hit({}),
    hit({ ignore: ['query.trace'] }),
    hit({ ignore: ['query.trace'], matchHeaders: ['x-beta'] }),
  ]).toEqual([false, true, false]);
});

describe('a miss', () => {
  test('names the fixture, and shows the real text from the first place that counts', () => {
    const output = (id, end) =>
      toolOutput(`${id} at /home/ada/app/x.ts ${'filler '.repeat(20)} 2026-01-01 gave ${end}`);
    const miss = missOf(output(VOLATILE[0][0], 'four'), output(VOLATILE[0][1], 'five'));
    expect(miss.message).toContain('exchange 1 of a.midstream');
    expect(miss.differences).toEqual([
      {
        place: 'messages[1].content',
        recorded: expect.stringMatching(/^….*2026-01-01 gave four"$/),
        received: expect.stringMatching(/2026-01-01 gave five"$/),
      },
    ]);
  });

  test('is compared with the likeliest of many', () => {
    const questions = Array.from({ length: 30 }, (_, at) => captureWith({ request: ask(`About ${at}: why?`) }));
    const matcher = new Matcher(numbered([...turns(9), ...questions]));
    expect(matcher.explain(requestOf(ask('About 17: how?')), false, () => undefined).nearest).toBe(27);
  });

  test.each([
    [{ text: `${'a '.repeat(40)}${KEY} then` }, { text: `${'a '.repeat(40)}${KEY} now` }],
    [{ text: 'Hi' }, { text: `${'a '.repeat(40)}${KEY}` }],
    [{}, { server: { token: KEY } }],
    [{}, { api_key: KEY.slice(8) }],
  ])('shows no piece of a key (%#)', (recorded, received) => {
    const miss = missOf(recorded, received);
    expect(miss.differences[0].received).toMatch(/REDACTED|_KEY_/);
    for (const piece of KEY.slice(8).match(/..../g)) expect(JSON.stringify(miss)).not.toContain(piece);
  });
});

test.each([
  ['the same bytes', JSON.stringify],
  ['the same JSON', (request) => JSON.stringify(request, null, 1)],
  ['what counts as the same', (request) => JSON.stringify({ ...request, user: 'other' })],
])('matching %s reads no recorded request again', (_, spell) => {
  let reads = 0;
  const captures = Array.from({ length: 200 }, (_, at) => {
    const capture = captureWith({ request: ask(`Question ${1000 + at}`) });
    const { bytes } = capture.request.body;
    Object.defineProperty(capture.request.body, 'bytes', { get: () => ++reads && bytes });
    return capture;
  });
  const matcher = new Matcher(numbered(captures));
  const numberFor = (at) => matcher.match(requestOf(spell(ask(`Question ${1000 + at}`)))).recorded.number;
  expect(numberFor(0)).toBe(1);
  reads = 0;
  expect([numberFor(150), numberFor(7), reads]).toEqual([151, 8, 0]);
});

test('integers above 2^53 are compared and shown with all their digits', () => {
  const seeded = (seed, space = '') => `{"model":"m",${space}"seed":${seed},"messages":[]}`;
  const recorded = seeded('12345678901234567890');
  expect(matches(recorded, seeded('12345678901234567890', ' '))).toBe(true);
  expect(matches(recorded, seeded('12345678901234567891'))).toBe(false);
  expect(missOf(recorded, seeded('12345678901234567891')).differences).toEqual([
    { place: 'seed', recorded: '12345678901234567890', received: '12345678901234567891' },
  ]);
});
