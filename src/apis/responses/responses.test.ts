import { expect, it } from 'vitest';
import { readPrompt } from '..';
import { blocksOf, decoded, outline, sse } from '../testing/replies';

const event = (type, output_index, more) => ({ type: `response.${type}`, output_index, ...more });
const added = (index, item) => event('output_item.added', index, { item });
const done = (index, item) => event('output_item.done', index, { item });
const says = (index, item_id, delta) => event('output_text.delta', index, { item_id, delta });
const thinks = (index, item_id, delta) => event('reasoning_text.delta', index, { item_id, delta });
const completed = (...output) => ({ type: 'response.completed', response: { id: 'r', status: 'completed', output } });
const message = (id, text) => ({ type: 'message', id, content: text ? [{ type: 'output_text', text }] : [] });
const reasoning = (id, text) => ({ type: 'reasoning', id, summary: [], content: text ? [{ text }] : [] });
const none = undefined;
const [THOUGHT, ANSWER] = [reasoning('rs', 'hm'), message('m', 'Hi')];

it('keeps apart two calls that are announced with neither index nor id', () => {
  const call = (name) => added(none, { type: 'function_call', name, arguments: '{}' });
  expect(outline(blocksOf('responses', sse(call('ls'), call('pwd'))))).toEqual([
    'tool_call: ls {}',
    'tool_call: pwd {}',
  ]);
});

it('takes a part of reasoning that is labelled as output text for reasoning', () => {
  const part = event('content_part.done', 0, { item_id: 'rs', part: { type: 'output_text', text: 'hm' } });
  expect(outline(blocksOf('responses', sse(added(0, reasoning('rs')), part)))).toEqual(['reasoning: hm']);
});

it.each([
  [
    'indexes are missing',
    added(none, reasoning('rs')),
    thinks(none, 'rs', 'hm'),
    added(none, message('m')),
    says(none, 'm', 'Hi'),
    done(none, THOUGHT),
    done(none, ANSWER),
    completed(THOUGHT, ANSWER),
  ],
  [
    'indexes and ids are missing',
    thinks(none, none, 'h'),
    thinks(none, none, 'm'),
    says(none, none, 'Hi'),
    completed(THOUGHT, ANSWER),
  ],
  [
    'one index serves all',
    added(0, reasoning('rs')),
    thinks(0, 'rs', 'hm'),
    added(0, message('m')),
    says(0, 'm', 'Hi'),
    done(0, THOUGHT),
    completed(THOUGHT, ANSWER),
  ],
  [
    'ids change',
    added(0, reasoning('1')),
    thinks(0, '2', 'hm'),
    done(0, reasoning('3', 'hm')),
    says(1, '4', 'H'),
    says(1, '5', 'i'),
    completed(THOUGHT, ANSWER),
  ],
  ['an item is announced late', done(0, THOUGHT), says(1, 'x', 'H'), added(1, message('m')), says(1, 'm', 'i')],
  ['items arrive out of order', says(1, 'm', 'Hi'), thinks(0, 'rs', 'hm')],
  ['text is only in done items', added(0, reasoning('rs')), done(0, THOUGHT), done(1, ANSWER), completed()],
  [
    'text is only in a done event',
    done(0, THOUGHT),
    added(1, message('m')),
    event('output_text.done', 1, { text: 'Hi' }),
    done(1, message('m')),
  ],
  [
    'text is only in deltas',
    thinks(0, 'rs', 'hm'),
    done(0, reasoning('rs')),
    says(1, 'm', 'Hi'),
    done(1, message('m')),
    completed(),
  ],
  ['text is only in the final response', completed(THOUGHT, ANSWER)],
  ['the stream leaves an item out', says(0, 'm', 'Hi'), done(0, ANSWER), completed(THOUGHT, ANSWER)],
  ['the final response leaves an item out', done(0, THOUGHT), done(1, ANSWER), completed(ANSWER)],
  [
    'the closing event comes twice',
    done(0, THOUGHT),
    done(1, ANSWER),
    completed(THOUGHT, ANSWER),
    completed(THOUGHT, ANSWER),
  ],
])('reads the reply when %s', (_, ...events) => {
  const blocks = blocksOf('responses', sse(...events));
  expect(outline(blocks)).toEqual(['reasoning: hm', 'text: Hi']);
  expect(blocks.map(({ index }) => index)).toEqual([0, 1]);
});

it('keeps apart items that share an id', () => {
  const [first, second] = [reasoning('rs', 'a'), reasoning('rs', 'b')];
  const events = [
    done(0, first),
    done(1, ANSWER),
    thinks(2, 'rs', 'b'),
    done(2, second),
    completed(first, ANSWER, second),
  ];
  expect(outline(blocksOf('responses', sse(...events)))).toEqual(['reasoning: a', 'text: Hi', 'reasoning: b']);
});

it('joins summary parts, and keeps the item to pass back', () => {
  const part = (summary_index, delta) => event('reasoning_summary_text.delta', 0, { summary_index, delta });
  const events = [part(0, 'a'), part(0, 'b'), part(1, 'c')];
  const item = { type: 'reasoning', id: 'rs', encrypted_content: 'E', summary: [{ text: 'ab' }, { text: 'c' }] };
  const expected = { form: 'summary', text: 'ab\n\nc' };
  expect(blocksOf('responses', sse(...events))).toMatchObject([{ ...expected, closed: false }]);
  expect(blocksOf('responses', sse(...events, done(0, item)))).toMatchObject([
    { ...expected, closed: true, encrypted: 'E', itemId: 'rs', wire: item },
  ]);
});

it('tells the kinds of item apart', () => {
  const output = [
    { type: 'function_call', call_id: 'c', namespace: 'git', name: 'log', arguments: '{}' },
    { type: 'custom_tool_call', name: 'patch', input: '+x' },
    { type: 'web_search_call', action: { query: 'q' } },
    { type: 'image_generation_call', result: 'QUJD' },
    { type: 'message', content: [{ type: 'refusal', refusal: 'No' }] },
    { type: 'hologram' },
  ];
  expect(blocksOf('responses', { object: 'response', output })).toMatchObject([
    { callId: 'c', namespace: 'git', name: 'log' },
    { style: 'freeform', arguments: '+x' },
    { style: 'server', name: 'web_search', arguments: '{"query":"q"}' },
    { kind: 'other', media: { type: 'image/png', data: 'QUJD' } },
    { refusal: true, text: 'No' },
    { kind: 'other', type: 'hologram' },
  ]);
});

it('gives the reason for an incomplete response', () => {
  const response = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
  const { reply } = decoded('responses', sse({ type: 'response.completed', response }));
  expect(reply).toMatchObject({ terminated: true, error: null, choices: [{ finishReason: 'max_output_tokens' }] });
});

it("groups the model's neighbouring items in a request, and finds every tool", () => {
  const prompt = readPrompt(
    'responses',
    {
      instructions: 'Be brief',
      previous_response_id: 'r0',
      tools: [{ type: 'namespace', name: 'git', tools: [{ type: 'function', name: 'log' }] }, { type: 'web_search' }],
      input: [
        { type: 'additional_tools', role: 'developer', tools: [{ type: 'custom', name: 'patch' }] },
        { role: 'user', content: 'Go' },
        THOUGHT,
        { ...ANSWER, role: 'assistant' },
        { type: 'function_call', call_id: 'c', name: 'log', arguments: '{}' },
        { type: 'function_call_output', call_id: 'c', output: 'ok' },
      ],
    },
    '',
  );
  expect(prompt.messages.map(({ role, parts }) => [role, ...outline(parts)])).toEqual([
    ['developer', 'other: additional_tools'],
    ['user', 'text: Go'],
    ['assistant', 'reasoning: hm', 'text: Hi', 'tool_call: log {}'],
    ['tool', 'tool_result: ok'],
  ]);
  expect(prompt).toMatchObject({
    system: [{ text: 'Be brief' }],
    previousResponseId: 'r0',
    tools: [
      { namespace: 'git', name: 'log' },
      { name: 'web_search' },
      { type: 'custom', path: ['input', 0, 'tools', 0] },
    ],
  });
});

it('shows an item as the type that it finishes with', () => {
  const search = { type: 'function_call', id: 'fc', call_id: 'c', name: 'find', arguments: '{}' };
  const hits = { type: 'search_results', results: [] };
  const events = [added(0, search), done(0, hits), added(1, message('m')), done(1, ANSWER), completed(hits, ANSWER)];
  expect(outline(blocksOf('responses', sse(...events)))).toEqual(['other: search_results', 'text: Hi']);
});

it('keeps an unclosed call when another item finishes under its index', () => {
  const call = { type: 'function_call', id: 'fc', call_id: 'c', name: 'find', arguments: '{}' };
  expect(outline(blocksOf('responses', sse(added(0, call), done(0, ANSWER))))).toEqual([
    'tool_call: find {}',
    'text: Hi',
  ]);
});
