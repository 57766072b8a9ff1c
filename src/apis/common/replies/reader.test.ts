import { constants, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { errorBody, ReplyReader } from '../..';
import { chatChunks, decoded, outline, sse } from '../../testing/replies';

const head = (...headers) => ({ status: 200, statusText: 'OK', at: 0, headers });
const [first, second] = chatChunks({ content: 'H' }, { content: 'i' }).map((chunk) => JSON.stringify(chunk));

describe('errors', () => {
  it.each(
    [
      { error: { message: 'busy', code: 503 } },
      [{ error: { message: 'busy' } }],
      { error: 'busy' },
      { object: 'error', message: 'busy' },
      { type: 'error', code: 'x', message: 'busy' },
      { type: 'response.failed', response: { error: { message: 'busy' } } },
      { choices: [{ delta: {}, error: { message: 'busy' } }] },
      { choices: null, base_resp: { status_code: 1002, status_msg: 'busy' } },
      { code: 500, msg: 'busy', success: false },
      { code: 500, msg: 'busy', data: null },
      { detail: 'busy' },
      { Output: { __type: 'busy' } },
    ].map((body) => [body]),
  )('finds %j inside a 200', (body) => {
    expect(decoded('chat', body).reply.error?.message).toBe('busy');
    expect(decoded('chat', sse(body)).reply.error?.message).toBe('busy');
  });

  it.each(['event: error\ndata: busy\n\n', 'error: {"message":"busy"}\n\n', '{\n "error": "busy"\n}'])(
    'finds %j in a stream',
    (tail) => {
      expect(decoded('chat', sse(first) + tail).reply.error).toEqual({ message: 'busy', frame: 1 });
    },
  );

  it.each([{ error: null }, { error: {} }, { error: { message: '', code: 0 } }, { base_resp: { status_code: 0 } }])(
    'finds none in %j',
    (more) => {
      expect(decoded('chat', { choices: [], ...more }).reply.error).toBeNull();
    },
  );

  it.each([
    ['<html><title>502 Bad\n Gateway</title><body>nginx</body></html>', '502 Bad Gateway'],
    ['upstream connect error\n', 'upstream connect error'],
    ['', 'HTTP 502'],
    [{ errors: [{ message: 'busy' }] }, 'busy'],
    [{ error: { message: 'Provider failed', metadata: { raw: 'busy' } } }, 'Provider failed: busy'],
  ])('reads %j under an error status', (body, message) => {
    expect(decoded('anthropic', body, { status: 502 }).reply.error.message).toBe(message);
  });

  it.each(['chat', 'responses', 'anthropic', 'gemini', 'ollama', 'bedrock', 'http'])(
    'reads back its own %s error',
    (api) => {
      expect(decoded(api, errorBody(api, 502, 'refused'), { status: 502 }).reply.error.message).toBe('refused');
    },
  );
});

it.each([
  ['no blank lines', `data: ${first}\ndata: ${second}\ndata: [DONE]\n`],
  ['no data prefix', `${first}\n${second}\n`],
  ['keep-alives', `: ping\n\n${sse(first, ': ping', '', second)}`],
])('reads a stream with %s', (_, body) => {
  const { reply, problem } = decoded('chat', body, { type: 'text/event-stream' });
  expect([outline(reply.choices[0].blocks), problem]).toEqual([['text: Hi'], null]);
});

it.each([
  [sse(first, '{oops', second), /^Event 2 \(at byte \d+\) is not JSON/],
  [`${sse(first)}data: {"cho`, /^Event 2 .* is cut off/],
  ['<!doctype html><title>Sign in</title>', /^The body is a web page: Sign in/],
])('says what it could not read in %j', (body, problem) => expect(decoded('chat', body).problem).toMatch(problem));

it('shows blocks while a compressed stream is still open', () => {
  const reader = new ReplyReader('chat', head(['Content-Encoding', 'gzip']), 'h2');
  reader.push(gzipSync(sse(first, second), { finishFlush: constants.Z_SYNC_FLUSH }), 7);
  expect(reader.frameCount).toBe(2);
  expect(reader.reply.choices[0].blocks).toMatchObject([{ text: 'Hi', firstAt: 7, closed: false }]);
});

it('reports a body that it cannot decompress', () => {
  const reader = new ReplyReader('chat', head(['Content-Encoding', 'gzip']), 'h2');
  expect([...reader.push(Buffer.from(sse(first)), 0), ...reader.end()]).toEqual([]);
  expect(reader.problem).toMatch(/gzip body could not be decompressed/);
});

it('takes each WebSocket message as an event', () => {
  const reader = new ReplyReader('responses', head(), 'websocket');
  for (const delta of 'Hi') reader.push(Buffer.from(JSON.stringify({ type: 'response.output_text.delta', delta })), 0);
  expect([reader.frameCount, ...outline(reader.reply.choices[0].blocks)]).toEqual([2, 'text: Hi']);
});

it('stops at a compressed reply that has far more events than bytes, and reads the same one uncompressed', () => {
  const body = Buffer.from('data:{}\n\n'.repeat(60_000));
  const read = (bytes, ...headers) => {
    const reader = new ReplyReader('chat', head(['content-type', 'text/event-stream'], ...headers), 'http/1.1');
    reader.push(bytes);
    return reader;
  };
  expect(read(body)).toMatchObject({ frameCount: 60_000, problem: null });
  const packed = read(gzipSync(body), ['content-encoding', 'gzip']);
  expect(packed).toMatchObject({ frameCount: 50_001, problem: expect.stringContaining('limit of 50000 events') });
});
