import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chatChunks, outline, sse } from '../../apis/testing/replies';
import { SERVER_APIS } from '../../model/server';
import { ASK, bridge, called, said, streamOf, wholeAsk } from './testing/bridge';
import { readWithSdk } from './testing/sdks';

const candidate = (finishReason) => ({ candidates: [{ content: { parts: [{ text: 'Hal' }] }, finishReason }] });
const choice = (message, finish_reason) => ({ choices: [{ index: 0, message, finish_reason }] });
const response = (status, more) => ({ object: 'response', status, output: [], ...more });

describe('a reply that did not get to its end', () => {
  it.each([
    ['gemini', candidate('CONTINUATION'), 'cut'],
    ['gemini', candidate('A_WORD_OF_NEXT_YEAR'), 'cut'],
    ['gemini', candidate('IMAGE_OTHER'), 'failed'],
    ['gemini', { promptFeedback: { blockReason: 'JAILBREAK' } }, 'filtered'],
    ['gemini', { promptFeedback: { blockReason: 'OTHER' } }, 'filtered'],
    ['responses', response('incomplete', { incomplete_details: { reason: 'next_year' } }), 'cut'],
    ['responses', response('queued'), 'cut'],
    ['anthropic', { type: 'message', content: [], stop_reason: 'compaction' }, 'cut'],
    ['chat', choice({ content: 'a a a' }, 'repetition'), 'cut'],
    ['ollama', { message: { content: 'a a a' }, done: false }, 'cut'],
  ])('is no success, from %s: %j', (to, served, outcome) => {
    const WORDS = { cut: /length|max_(output_)?tokens/i, filtered: /filter|refusal|safety/i, failed: /^502$/ };
    for (const from of SERVER_APIS.filter((api) => api !== to)) {
      for (const options of [{}, wholeAsk(from)]) {
        const { finishReason, status } = bridge(from, to, options).reply(served);
        expect(String(finishReason ?? status), from).toMatch(WORDS[outcome]);
      }
    }
  });

  it('is not a finished call for an SDK that would complete the arguments, whatever the server says', () => {
    const { reply, passage } = bridge('anthropic', 'chat');
    const given = reply(streamOf('chat', [called('write', '{"path":"a","content":"hal')], { reason: 'calls' }));
    expect(given.finishReason).toBe('max_tokens');
    expect(passage.losses).toMatchObject([{ place: 'block 0', material: true }]);
  });
});

describe.each(SERVER_APIS)('what a server of %s sends after the end of its reply', (to) => {
  const from = to === 'chat' ? 'anthropic' : 'chat';
  const first = streamOf(to, [said('One.')]);
  const type = to === 'ollama' ? 'application/x-ndjson' : 'text/event-stream';

  it('is listed as a loss, where it has words', () => {
    const { reply, passage } = bridge(from, to);
    const second = streamOf(to, [said('Two.')]).replaceAll('server', 'second');
    expect(outline(reply(first + second, { type }).blocks)).toEqual(['text: One.']);
    expect(passage.losses).toMatchObject([{ leg: 'reply', place: 'blocks', material: true }]);
  });

  it('is no loss, where it is only the last event again', () => {
    const { reply, passage } = bridge(from, to);
    const last = first.split(/(?<=\n\n|}\n(?={))/).at(-1);
    expect(outline(reply(first + last, { type }).blocks)).toEqual(['text: One.']);
    expect(passage.losses).toEqual([]);
  });
});

describe("streamed arguments, read by Anthropic's SDK", () => {
  const opening = { tool_calls: [{ index: 0, id: 'a', function: { name: 'write' } }] };
  const entry = (text) => ({ tool_calls: [{ index: 0, function: { arguments: text } }] });
  function given(text, size) {
    const fragments = text.match(new RegExp(`.{1,${size}}`, 'gsu')).map(entry);
    return bridge('anthropic', 'chat').reply(
      sse(...chatChunks(opening, ...fragments), choice({}, 'tool_calls'), '[DONE]'),
    );
  }
  const inputOf = async (reply) => JSON.parse((await readWithSdk('anthropic', reply, true))[0].arguments);

  it.each([
    ['null', {}],
    ['{"a": "x\ny", "b": "\\d"}', { a: 'x\ny', b: '\\d' }],
    ['{"a": ["x",], "b": True, "c": "",}', { a: ['x'], b: true, c: '' }],
    ["{'a': 'x'}", { a: 'x' }],
    ['```json\n{"a": "x"}\n```', { a: 'x' }],
    ['{"a": "x"}}', { a: 'x' }],
    [JSON.stringify('{"a":"x"}'), { a: 'x' }],
  ])('are mended as those of a whole reply are: %j', async (text, input) => {
    for (const size of [1, 3, 99]) {
      const reply = given(text, size);
      expect([await inputOf(reply), reply.finishReason]).toEqual([input, 'tool_use']);
    }
  });

  it.each(['no JSON', '{"a": "x\ny', '{"a": "x"}{"b": "y"}', '{"a": "x" "b": 1}'])(
    'that cannot be mended are no finished call, and no cause to throw: %j',
    async (text) => {
      const reply = given(text, 2);
      expect([await inputOf(reply), reply.finishReason]).toEqual([expect.any(Object), 'max_tokens']);
    },
  );

  it('that are sound arrive to the letter, however they are parted', () => {
    const objects = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary' }));
    fc.assert(
      fc.property(objects, fc.integer({ min: 1, max: 20 }), fc.nat(2), (object, size, indent) => {
        const text = JSON.stringify(object, null, indent);
        expect(given(text, size).blocks[0].arguments).toBe(text);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it('go on as they come', () => {
    const { reply } = bridge('anthropic', 'chat');
    const unfinished = reply(sse(...chatChunks(opening, entry('{"path":"a","content":"one'), entry(' two'))));
    expect(unfinished.blocks[0].arguments).toBe('{"path":"a","content":"one two');
  });
});

it("gives Google's SDK the server's words, though the error shares a read with data", async () => {
  const served = sse(...chatChunks({ content: 'Hal' }), { error: { message: 'Out of memory.' } });
  await expect(readWithSdk('gemini', bridge('gemini', 'chat').reply(served), true)).rejects.toThrow('Out of memory.');
});

it('leaves out a call without a name, and does not say that it stopped for one', () => {
  const { reply, passage } = bridge('anthropic', 'chat');
  const deltas = chatChunks({ content: 'Hi' }, { tool_calls: [{ index: 0, id: 'a', function: { name: '' } }] });
  const given = reply(sse(...deltas, '[DONE]'));
  expect([outline(given.blocks), given.finishReason]).toEqual([['text: Hi'], 'end_turn']);
  expect(passage.losses).toMatchObject([{ place: 'block 1', material: true }]);
});

it('keeps the date that a server gives for the next try', () => {
  const headers = [['retry-after', 'Fri, 01 Jan 2100 00:00:00 GMT']];
  const given = bridge('anthropic', 'chat').reply({ error: { message: 'Slow down.' } }, { status: 429, headers });
  expect(given.headers).toContainEqual(headers[0]);
});

describe('a prefill', () => {
  const messages = [
    { role: 'user', content: 'Count.' },
    { role: 'assistant', content: 'One,' },
  ];
  const answer = (from, to, words) =>
    outline(
      bridge(from, to, { body: { model: 'm', max_tokens: 9, messages } }).reply(streamOf(to, [said(words)])).blocks,
    );

  it.each(['chat', 'responses'])('is not given back by a server of %s that repeats it', (to) => {
    expect(answer('anthropic', to, 'One, two')).toEqual(['text:  two']);
    expect(answer('anthropic', to, ' two')).toEqual(['text:  two']);
    expect(answer('anthropic', to, 'One,')).toEqual([]);
  });

  it("is the model's own words where the server's API goes on from it, or the client's does not", () => {
    expect(answer('anthropic', 'gemini', 'One, two')).toEqual(['text: One, two']);
    expect(answer('chat', 'responses', 'One, two')).toEqual(['text: One, two']);
  });
});

describe.each(['responses', 'gemini', 'ollama'])('a call that was cut before its first argument, for %s', (from) => {
  it.each(['chat', 'anthropic'])('is not given as a whole call, from %s', (to) => {
    const { reply, passage } = bridge(from, to);
    const { blocks, text } = reply(streamOf(to, [called('wipe', '')], { reason: 'length' }));
    expect(from === 'responses' ? text.includes('output_item.done') : blocks.length > 0).toBe(false);
    expect(passage.losses).toMatchObject([{ what: 'The call of wipe was cut off.' }]);
  });

  it('is one, where the model ended by itself', () => {
    const { blocks } = bridge(from, 'chat').reply(streamOf('chat', [called('now', '')], { reason: 'calls' }));
    expect(blocks).toMatchObject([{ name: 'now', arguments: '{}', closed: true }]);
  });
});

it('does not finish a freeform call that was cut, for the white space behind it', () => {
  const body = { ...ASK.responses, tools: [{ type: 'custom', name: 'patch' }] };
  const served = streamOf('chat', [called('patch', '{"input":"*** Beg'), said('\n')], { reason: 'length' });
  expect(bridge('responses', 'chat', { body }).reply(served).text).not.toContain('output_item.done');
});

it.each(SERVER_APIS.filter((api) => api !== 'chat'))(
  "a sign of life amid the words does not trouble %s's SDK",
  async (from) => {
    const served = streamOf('chat', [said('Hello')]);
    const middle = served.indexOf('\n\n', served.indexOf('Hello')) + 2;
    const pipe = bridge(from, 'chat').passage.reply({ status: 200, headers: [['content-type', 'text/event-stream']] });
    const first = pipe.push(Buffer.from(served.slice(0, middle)));
    const signs = Array.from({ length: 10 }, () => pipe.tick()).flat();
    const text = String(
      Buffer.concat([...first, ...signs, ...pipe.push(Buffer.from(served.slice(middle))), ...pipe.end(true)]),
    );
    expect(signs).toHaveLength(1);
    const blocks = await readWithSdk(from, { ...pipe.head, text }, true);
    expect(blocks.map((block) => block.text).join('')).toBe('Hello');
  },
);
