import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../model/limits';
import { createFramer, framingOf } from './framers';
import { awsEvent, split } from './testing/bytes';

function framesOf(framing, body, sizes = [Infinity]) {
  const framer = createFramer(framing);
  return [...split(Buffer.from(body), sizes).flatMap((chunk) => framer.push(chunk)), ...framer.end()];
}

const plain = (frames) => frames.map((frame) => ({ ...frame, bytes: [...frame.bytes] }));
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 5 });
const soup = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(''));
const sseSoup = soup('data:', 'data: ', 'data', 'event: ', ':', '\n', '\n', '\r', '\r\n', 'é', '{}', ' ');
const anyBody = fc.oneof(
  sseSoup,
  soup('[', ']', '{', '}', '"', '\\', ',', '\n', '😀'),
  fc.uint8Array(),
  fc.array(fc.string()).map((texts) => Buffer.concat(texts.map((text) => awsEvent('chunk', { text })))),
);

describe.each(['sse', 'ndjson', 'json-array', 'eventstream', 'whole'])('%s', (framing) => {
  it('gives frames that join to the input, however it is chunked', () => {
    fc.assert(
      fc.property(anyBody, sizes, (body, chunking) => {
        const frames = framesOf(framing, body, chunking);
        expect(Buffer.concat(frames.map(({ bytes }) => bytes))).toEqual(Buffer.from(body));
        expect(plain(frames)).toEqual(plain(framesOf(framing, body)));
      }),
    );
  });
});

it('reads the same events as eventsource-parser', () => {
  fc.assert(
    fc.property(sseSoup, sizes, (soupy, chunking) => {
      const body = `${soupy}\n\n`;
      const expected = [];
      createParser({ onEvent: ({ event, data }) => expected.push([event ?? null, data]) }).feed(body);
      const frames = framesOf('sse', body, chunking).filter(({ data }) => data !== null);
      expect(frames.map(({ name, data }) => [name || null, data])).toEqual(expected);
    }),
    { numRuns: 500 },
  );
});

it('does not depend on a chunk after it was pushed', () => {
  const framer = createFramer('sse');
  const reused = Buffer.from('data: 12');
  framer.push(reused);
  reused.fill(0);
  expect(framer.push(Buffer.from('3\n\n'))[0].json).toBe(123);
});

it.each([
  ['sse', 'data: 1\n\ndata: 2\n', [true, false]],
  ['sse', 'data: 1\r\r', [true]],
  ['ndjson', '{"a":1}\n{"a":2}', [true, true]],
  ['ndjson', '{"a":1}\n{"a"', [true, false]],
  ['json-array', '[{"a":"}\\""},\r\n{"a":2}]', [true, true, true]],
  ['json-array', '[{"a":1},{"a":[]', [true, false]],
])('tells whether a %s body ends inside a frame: %j', (framing, body, complete) => {
  expect(framesOf(framing, body).map((frame) => frame.complete)).toEqual(complete);
});

it('reports a bad checksum, and reads the next message', () => {
  const damaged = awsEvent('messageStart', { role: 'assistant' });
  damaged[damaged.length - 6] ^= 1;
  const [first, second, third] = framesOf(
    'eventstream',
    Buffer.concat([damaged, awsEvent('messageStop', {}), damaged.subarray(0, 20)]),
  );
  expect(first.problem).toMatch(/checksum/);
  expect(second).toMatchObject({ name: 'messageStop', json: {} });
  expect(third).toMatchObject({ complete: false, problem: 'it is cut off' });
});

it('passes an event over the limit unread, and reads the next', () => {
  const frames = framesOf('ndjson', `${'x'.repeat(LIMITS.eventBytes + 5)}\n7\n`, [1 << 20]);
  expect(frames.map(({ bytes, json, problem }) => [bytes.length, json, Boolean(problem)])).toEqual([
    [LIMITS.eventBytes, undefined, true],
    [6, undefined, true],
    [2, 7, false],
  ]);
});

it('withholds JSON that is nested too deeply', () => {
  const [frame] = framesOf('whole', '['.repeat(5000) + ']'.repeat(5000));
  expect(frame).toMatchObject({ json: undefined, problem: expect.stringContaining('nested') });
});

it.each([
  ['text/event-stream; charset=utf-8', '', 'sse'],
  ['application/json', 'data: {}', 'sse'],
  [undefined, '\uFEFF: hello', 'sse'],
  ['text/event-stream', '{"error":"no"}\n', 'whole'],
  ['text/event-stream', '<html>', 'whole'],
  ['application/json', '\n\n{"id":', 'whole'],
  ['application/json', '[{\n', 'json-array'],
  ['application/json', '{"a":1}\n{"a"', 'ndjson'],
  ['application/x-ndjson', '{"a', 'ndjson'],
  [undefined, awsEvent('messageStart', {}), 'eventstream'],
])('frames %s that starts %j', (type, start, framing) => {
  expect(framingOf(type, Buffer.from(start))).toBe(framing);
});

it('passes the rest of a stream unread, a chunk at a time, once it has had too many events', () => {
  const framer = createFramer('ndjson');
  const blanks = Buffer.alloc(LIMITS.events / 100, '\n');
  for (let round = 0; round < 99; round++) framer.push(blanks);
  const frames = [Buffer.concat([blanks, Buffer.from('1\n2\n')]), Buffer.from('3')].flatMap((chunk) =>
    framer.push(chunk),
  );
  const unread = frames.filter(({ problem }) => problem === 'it is past the limit of 1000000 events');
  expect(unread.map(({ bytes }) => String(bytes))).toEqual(['1\n2\n', '3']);
  expect(framer.end()).toEqual([]);
});
