import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeCapture } from '../../apis';
import { itemEvents } from '../../apis/responses/item-stream';
import { outline, responseOf } from '../../apis/testing/replies';
import { SPEAKERS } from '../../apis/testing/streams';
import { rewriteCapture } from '../../pipeline/rewrite-capture';
import { exampleCapture } from '../examples/exchange';
import {
  argumentsChunk,
  blockDelta,
  blockStart,
  blockStop,
  CREATED,
  callChunk,
  chatTool,
  chunk,
  completed,
  DONE,
  MESSAGE_END,
  MESSAGE_START,
  messageItem,
} from '../examples/replies';
import { activate } from '../rules';
import { cut, run } from '../testing/run';
import { findingsOf, fixed } from './testing/fix';

const TYPES = {
  gemini: 'application/json',
  ollama: 'application/x-ndjson',
  bedrock: 'application/vnd.amazon.eventstream',
};

/** Gemini's stream is a JSON array here, and Bedrock's is binary. */
function streamed(api, script) {
  const response = responseOf(SPEAKERS[api](script).stream, { type: TYPES[api] ?? 'text/event-stream' });
  const url = api === 'gemini' ? '/v1beta/models/m:streamGenerateContent' : undefined;
  return { ...exampleCapture(api, { url, reply: { events: [] } }), response };
}

const blocksOf = (capture) => outline(decodeCapture(capture).response.reply.choices[0].blocks);
const idsOf = (capture) => findingsOf(capture).map(({ id }) => id);
const growing = (pieces) => pieces.map((_piece, at) => pieces.slice(0, at + 1).join(''));
const sizes = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1 });
const trim = activate([{ rule: 'trim-cumulative-deltas' }]);

describe.each(Object.keys(SPEAKERS))('deltas that repeat the text so far, on %s', (api) => {
  const [thought, answer, input] = [
    'Look at the folder first.',
    'Hello, there are two files.',
    '{"path":"src/main.ts"}',
  ];
  const streamsCalls = api !== 'gemini' && api !== 'ollama';

  it('are named, and the fix gives each block once', () => {
    fc.assert(
      fc.property(sizes, (sizes) => {
        const capture = streamed(api, [
          { kind: 'reasoning', pieces: growing(cut(thought, sizes)) },
          { kind: 'text', pieces: growing(cut(answer, sizes)) },
          { kind: 'tool_call', pieces: streamsCalls ? growing(cut(input, sizes)) : [input] },
        ]);
        expect(findingsOf(capture).find(({ id }) => id === 'cumulative-deltas').fix).toEqual([
          { rule: 'trim-cumulative-deltas', lossy: false },
        ]);
        expect(idsOf(capture)).not.toContain('tool-arguments-broken');
        const repaired = rewriteCapture(capture, trim);
        expect(blocksOf(repaired)).toEqual([`reasoning: ${thought}`, `text: ${answer}`, `tool_call: get ${input}`]);
        expect(idsOf(repaired)).not.toContain('cumulative-deltas');
      }),
      { numRuns: 15 },
    );
  });

  it.each([
    [Array(40).fill('ha')],
    [Array(5).fill('I will not do that. ')],
    [growing(Array(20).fill('='))],
    [growing(Array(4).fill('no '))],
    [['1', '12', '123', ' and so on']],
    [['I', "I'm"]],
    [['\n', '\n\n', 'Hello']],
  ])('are not seen in a model that says %j', (pieces) => {
    const capture = streamed(api, [
      { kind: 'reasoning', pieces },
      { kind: 'text', pieces },
    ]);
    expect(idsOf(capture)).not.toContain('cumulative-deltas');
    expect(rewriteCapture(capture, trim).delivered).toBeNull();
  });
});

/** A stream that says these pieces of text. */
const SAYING = {
  chat: (pieces) => [
    ...[...pieces.map((content) => ({ content })), {}].map((delta) => ({
      choices: [{ index: 0, delta, finish_reason: delta.content ? null : 'stop' }],
    })),
    DONE,
  ],
  ollama: (pieces) => [...pieces, ''].map((content) => ({ message: { role: 'assistant', content }, done: !content })),
  gemini: (pieces) =>
    [...pieces, ''].map((text) => ({
      candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: text ? undefined : 'STOP' }],
    })),
  anthropic: (pieces) => [
    MESSAGE_START,
    blockStart(0, 'text'),
    ...pieces.map((text) => blockDelta(0, 'text', text)),
    blockStop(0),
    ...MESSAGE_END,
  ],
  responses(pieces) {
    const item = messageItem(pieces.join(''));
    const events = itemEvents(item, 0).flatMap((event) =>
      event.delta ? pieces.map((delta) => ({ ...event, delta })) : event,
    );
    return [CREATED, ...events, completed(item)].map((event, sequence_number) => ({ ...event, sequence_number }));
  },
};

const TOOLS = {
  anthropic: [{ name: 'read', input_schema: {} }],
  responses: [{ type: 'function', name: 'read' }],
  gemini: [{ functionDeclarations: [{ name: 'read' }] }],
};

describe.each(Object.keys(SAYING))('markup in the text, on %s', (api) => {
  const saying = (text, sizes) =>
    exampleCapture(api, {
      request: { tools: TOOLS[api] ?? [chatTool('read')] },
      reply: { events: SAYING[api](cut(text, sizes)) },
    });
  const rules = activate([
    { rule: 'split-think-tags' },
    { rule: 'split-harmony-channels', options: { anyModel: true } },
    { rule: 'parse-leaked-tool-calls' },
  ]);
  const leak = '<tool_call>{"name":"read","arguments":{"n":9007199254740993}}</tool_call>';
  const [thought, answer, call] = ['reasoning: a < b', 'text: Yes.', 'tool_call: read {"n":9007199254740993}'];

  it.each([
    ['<think>a < b</think>Yes.', [thought, answer]],
    ['<|channel|>analysis<|message|>a < b<|end|><|start|>assistant<|channel|>final<|message|>Yes.', [thought, answer]],
    [`Yes.${leak}`, [answer, call]],
    [leak, [call]],
    [`<think>a < b</think>Yes.${leak}`, [thought, answer, call]],
  ])('%s becomes blocks, wherever the chunks fall', (text, expected) => {
    fc.assert(
      fc.property(sizes, (sizes) => {
        const capture = saying(text, sizes);
        const repaired = rewriteCapture(capture, rules);
        expect([repaired.notes, blocksOf(repaired)]).toEqual([[], expected]);
        const known = [...idsOf(capture), 'reasoning-without-summary'];
        expect(idsOf(repaired).filter((id) => !known.includes(id))).toEqual([]);
      }),
      { numRuns: 10 },
    );
  });

  it.each([
    'Yes.<|im_end|>',
    '<|open|>response<|sep|>Yes.<|close|>response<|sep|><|close|>message<|sep|>',
    'Yes.</answer>\n<｜end▁of▁sentence｜>',
  ])('%j loses its stray tokens by its fix, wherever the chunks fall', (text) => {
    fc.assert(
      fc.property(sizes, (sizes) => {
        expect(blocksOf(fixed(saying(text, sizes), { lossy: true }))).toEqual([answer]);
      }),
      { numRuns: 5 },
    );
  });

  it.each([
    'Qwen puts a call between <tool_call> and </tool_call> tags.',
    'For example <tool_call>{"name":"x","arguments":{}}</tool_call> is one call.',
    'The stop token is:\n<|eot_id|>',
    '<|im_start|>user\nHi<|im_end|>',
    '</think> closes the block.',
    '<think> is the tag that opens it.',
    '<answer>7</answer>',
    '{"name":"read"}',
    'read(2) is a system call.',
  ])('%j only talks about markup: it raises nothing, and no rule changes it', (text) => {
    const capture = saying(text, [3]);
    expect(findingsOf(capture).filter(({ severity }) => severity !== 'info')).toEqual([]);
    expect(rewriteCapture(capture, [...rules, ...activate([{ rule: 'drop-stray-tokens' }])]).delivered).toBeNull();
  });

  it('is split in a whole reply too', () => {
    const script = [
      { kind: 'reasoning', pieces: [] },
      { kind: 'text', pieces: ['<think>a < b</think>Yes.'] },
    ];
    const capture = exampleCapture(api, { reply: { body: SPEAKERS[api](script).whole } });
    expect(blocksOf(rewriteCapture(capture, rules)).slice(-2)).toEqual([thought, answer]);
  });

  it('is repaired by the fix that its finding names', () => {
    expect(blocksOf(fixed(saying('<think>a < b</think>Yes.', [3])))).toEqual([thought, answer]);
  });

  it.each(['<thinker> and <tool_call> are tags.', '  ', `${leak} is how it looks.`])(
    '%j passes byte for byte',
    (text) => {
      expect(rewriteCapture(saying(text, [2]), rules).delivered).toBeNull();
    },
  );
});

describe('a block of text that is split', () => {
  const split = (...events) =>
    run(['split-think-tags'], 'anthropic', { reply: { events: [MESSAGE_START, blockStart(0, 'text'), ...events] } });
  const tagged = blockDelta(0, 'text', '<think>a</think>b');

  it('keeps the events and members that we do not know, under its new number', () => {
    const unknown = { type: 'content_block_note', index: 0, note: 'kept' };
    const { events } = split({ ...tagged, score: 7 }, unknown, blockStop(0), ...MESSAGE_END);
    expect(events).toContainEqual({ ...unknown, index: 1 });
    expect(events).toContainEqual({ ...blockDelta(1, 'text', 'b'), score: 7 });
  });

  it('loses no text that follows a delta of another kind', () => {
    const { choices } = split(tagged, blockDelta(0, 'thinking', 'c'), blockDelta(0, 'text', 'd'), ...MESSAGE_END);
    expect(choices[0].flatMap(([kind, text]) => (kind === 'text' ? text : [])).join('')).toBe('bd');
  });

  it('stays open when the stream is cut', () => {
    expect(split(tagged).reply.choices[0].blocks.map(({ closed }) => closed)).toEqual([true, false]);
  });
});

it('does not take a second call with the same id for more of the first', () => {
  const events = [callChunk(0, 'a', 'read', '{"n'), callChunk(1, 'a', 'read', '{"n":1}')];
  expect(run(['trim-cumulative-deltas'], 'chat', { reply: { events } }).capture.delivered).toBeNull();
});

describe('a check that passes over runs of plain deltas', () => {
  const words = Array.from({ length: 60 }, (_, at) => ` word${at}`);

  it('sees one delta in the middle that is addressed wrongly', () => {
    const events = SAYING.responses(words).map((event, at) => (at === 40 ? { ...event, item_id: 'other' } : event));
    const found = findingsOf(exampleCapture('responses', { reply: { events } }));
    expect(found.find(({ id }) => id === 'responses-item-address').place.frame).toBe(40);
  });

  it('sees long arguments that are sent again', () => {
    const pieces = ['{"text":"', ...words, '"}'];
    const deltas = [...pieces, pieces.join('')].map((piece) => argumentsChunk(0, piece));
    const events = [callChunk(0, 'a', 'write', ''), ...deltas, chunk({}, 'tool_calls')];
    expect(idsOf(exampleCapture('chat', { reply: { events } }))).toContain('tool-call-name');
  });

  it('sees a long answer that is sent again', () => {
    const events = SAYING.chat([...words, words.join('')]);
    expect(idsOf(exampleCapture('chat', { reply: { events } }))).toContain('cumulative-deltas');
  });

  it('finds nothing in a long, sound stream', () => {
    expect(idsOf(exampleCapture('responses', { reply: { events: SAYING.responses(words) } }))).toEqual([]);
  });
});

it("keeps a client of Gemini's JSON array waiting, and the array parses", () => {
  const sound = streamed('gemini', [{ kind: 'text', pieces: ['He', 'llo'] }]);
  const { bytes } = sound.response.body;
  const size = Buffer.from(bytes).indexOf('llo');
  const chunks = [
    { size, at: 1 },
    { size: bytes.length - size, at: 25_000 },
  ];
  const slow = { ...sound, response: { ...sound.response, body: { bytes, chunks, gaps: [] } } };
  const { body } = rewriteCapture(slow, activate([{ rule: 'keep-client-waiting' }])).delivered;
  expect(body.chunks.filter(({ at }) => at > 1000 && at < 25_000)).toHaveLength(2);
  expect(JSON.parse(Buffer.from(body.bytes))).toEqual(JSON.parse(Buffer.from(bytes)));
});

it('does not close the stream of a server that gives a finish reason with every chunk, when it pauses', () => {
  const events = ['a', 'b', 'c'].map((content) => chunk({ content }, 'stop'));
  const sound = exampleCapture('chat', { reply: { events } });
  const chunks = sound.response.body.chunks.map((each, at) => ({ ...each, at: at === 2 ? 9000 : at }));
  const slow = { ...sound, response: { ...sound.response, body: { ...sound.response.body, chunks } } };
  expect(blocksOf(rewriteCapture(slow, activate([{ rule: 'close-finished-stream' }])))).toEqual(['text: abc']);
});
