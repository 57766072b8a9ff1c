import { expect, it } from 'vitest';
import { readPrompt } from '..';
import { blocksOf, decoded, outline, sse } from '../testing/replies';

const begin = (id, more) => ({ type: 'message_start', message: { id, content: [], ...more } });
const start = (index, type, more) => ({ type: 'content_block_start', index, content_block: { type, ...more } });
const delta = (index, type, more) => ({
  type: 'content_block_delta',
  index,
  delta: { type: `${type}_delta`, ...more },
});
const says = (index, text) => delta(index, 'text', { text });
const thinks = (index, thinking) => delta(index, 'thinking', { thinking });
const stop = (index) => ({ type: 'content_block_stop', index });
const streamed = (...events) => blocksOf('anthropic', sse(...events));

it.each([
  ['blocks overlap', start(0, 'thinking'), start(1, 'text'), says(1, 'Hi'), thinks(0, 'hm'), stop(0), stop(1)],
  ['no block is started', thinks(0, 'hm'), says(1, 'Hi')],
  ['text goes to a thinking block', start(0, 'thinking'), thinks(0, 'hm'), says(0, 'H'), says(0, 'i')],
  ['an index is used again', start(0, 'thinking'), thinks(0, 'hm'), stop(0), start(0, 'text'), says(0, 'Hi')],
  ['indexes have gaps', start(2, 'thinking'), thinks(2, 'hm'), start(7, 'text'), says(7, 'Hi')],
  [
    'the message starts twice',
    begin('m'),
    start(0, 'thinking'),
    thinks(0, 'h'),
    begin('m'),
    start(0, 'thinking'),
    thinks(0, 'm'),
    says(1, 'Hi'),
  ],
  ['the start holds the content', begin('m', { content: [{ type: 'thinking', thinking: 'hm' }] }), says(1, 'Hi')],
])('reads the reply when %s', (_, ...events) => {
  expect(outline(streamed(...events))).toEqual(['reasoning: hm', 'text: Hi']);
});

it('puts a spliced second message after the first', () => {
  const blocks = streamed(begin('a'), thinks(0, 'hm'), says(1, 'H'), begin('b'), start(0, 'text'), says(0, 'Again'));
  expect(blocks.map(({ text, closed }) => [text, closed])).toEqual([
    ['hm', false],
    ['H', false],
    ['Again', false],
  ]);
});

it('rebuilds a thinking block exactly', () => {
  const [block] = streamed(
    start(0, 'thinking', { thinking: '' }),
    thinks(0, 'h'),
    thinks(0, 'm'),
    delta(0, 'signature', { signature: 'S' }),
  );
  expect(block.wire).toEqual({ type: 'thinking', thinking: 'hm', signature: 'S' });
});

it('gives a call its opening input only when it ends without deltas', () => {
  const call = (index) => start(index, 'tool_use', { id: `t${index}`, name: 'get', input: {} });
  const blocks = streamed(
    call(0),
    stop(0),
    call(1),
    delta(1, 'input_json', { partial_json: '{"k":1}' }),
    stop(1),
    call(2),
  );
  expect(blocks.map((block) => block.arguments)).toEqual(['{}', '{"k":1}', '']);
});

it('keeps citations, and the deltas of a block that it does not know', () => {
  const cites = delta(0, 'citations', { citation: { url: 'u' } });
  expect(
    streamed(start(0, 'text'), cites, start(1, 'compaction'), delta(1, 'compaction', { content: 'c' })),
  ).toMatchObject([{ citations: [{ url: 'u' }] }, { kind: 'other', wire: { type: 'compaction', content: 'c' } }]);
});

it('counts cached tokens as input, and is not reset by a later zero', () => {
  const usage = { input_tokens: 3, cache_read_input_tokens: 40, cache_creation_input_tokens: 7, output_tokens: 1 };
  const last = {
    type: 'message_delta',
    delta: { stop_reason: 'end_turn' },
    usage: { input_tokens: 0, output_tokens: 9 },
  };
  expect(decoded('anthropic', sse(begin('m', { usage }), last)).reply.usage).toEqual({
    input: 50,
    output: 9,
    cacheRead: 40,
    cacheWrite: 7,
  });
});

it("reads a request, with the model from Vertex's path", () => {
  const content = [
    { type: 'tool_result', tool_use_id: 't', is_error: true, content: 'gone' },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'QUJD' } },
  ];
  const body = {
    system: 'Be brief',
    tools: [{ name: 'get', input_schema: {} }],
    messages: [{ role: 'user', content }],
  };
  expect(readPrompt('anthropic', body, 'https://h/publishers/anthropic/models/claude%402:rawPredict')).toMatchObject({
    model: 'claude@2',
    system: [{ text: 'Be brief', path: ['system'] }],
    tools: [{ name: 'get', type: 'function' }],
    messages: [
      { parts: [{ callId: 't', isError: true, text: 'gone' }, { media: { type: 'image/png', data: 'QUJD' } }] },
    ],
  });
});

it('joins the text of a block whose type it does not know', () => {
  const pieces = ['H', 'i'].map((aside_text) => delta(0, 'aside', { aside_text }));
  expect(streamed(start(0, 'aside'), ...pieces)).toMatchObject([{ kind: 'other', wire: { aside_text: 'Hi' } }]);
});

it("reads a call's input that comes after its stop", () => {
  const late = delta(0, 'input_json', { partial_json: '{"k":1}' });
  const blocks = streamed(start(0, 'tool_use', { name: 'get', input: {} }), stop(0), late);
  expect(outline(blocks)).toEqual(['tool_call: get {"k":1}']);
});

it('sorts the first thousand blocks by their index, and keeps the others in order of appearance', () => {
  const indexes = Array.from({ length: 1003 }, (_, at) => 1003 - at);
  const deltas = indexes.map((index) => ({
    type: 'content_block_delta',
    index,
    delta: { type: 'text_delta', text: `${index}` },
  }));
  const blocks = decoded('anthropic', sse(...deltas)).reply.choices[0].blocks;
  expect([blocks[0], ...blocks.slice(-4)].map(({ index, text }) => `${index}: ${text}`)).toEqual([
    '0: 4',
    '999: 1003',
    '1000: 3',
    '1001: 2',
    '1002: 1',
  ]);
});
