import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { UserError } from '../../../model/errors';
import { decodeCapture } from '../..';
import { outline } from '../../testing/replies';
import { SPEAKERS } from '../../testing/streams';
import { readSavedBody } from './saved-body';

const SCRIPT = [
  { kind: 'reasoning', pieces: ['h', 'm'] },
  { kind: 'text', pieces: ['Olá ', '✓'] },
];
const EXPECTED = ['reasoning: hm', 'text: Olá ✓'];
const { stream, events, whole } = SPEAKERS.chat(SCRIPT);
const HEAD = 'HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n';

const read = (saved) => decodeCapture(readSavedBody(Buffer.from(saved)));
const shown = (saved) => outline(read(saved).response.reply.choices[0].blocks);

it.each(Object.entries(SPEAKERS))('detects %s, streamed, whole or one event a line', (api, speak) => {
  const spoken = speak(SCRIPT);
  for (const saved of [
    spoken.stream,
    JSON.stringify(spoken.whole, null, 2),
    spoken.events.map((event) => JSON.stringify(event)).join('\n'),
  ]) {
    expect([read(saved).api, ...shown(saved)]).toEqual([api, ...EXPECTED]);
  }
});

it.each([
  ['curl -i', `${HEAD}\r\n${stream}`],
  ['curl -i through a tunnel', `HTTP/1.1 200 Connection established\r\n\r\nHTTP/2 200 \r\nx: y\r\n\r\n${stream}`],
  ['curl -i --compressed', `${HEAD}Content-Encoding: gzip\r\n\r\n${stream}`],
  [
    'curl -i, still compressed',
    Buffer.concat([Buffer.from(`${HEAD}Content-Encoding: gzip\r\n\r\n`), gzipSync(stream)]),
  ],
  [
    'curl -i --raw',
    `${HEAD}Transfer-Encoding: chunked\r\n\r\n${Buffer.byteLength(stream).toString(16)}\r\n${stream}\r\n0\r\n\r\n`,
  ],
  ['curl -v', `* Connected\n> POST / HTTP/1.1\n>\n< HTTP/1.1 200 OK\n< x: y\n<\n{ [5 bytes data]\n${stream}* Closed\n`],
  ['a terminal', `$ curl -N localhost/v1/chat/completions\n${stream}$ `],
  ['a Markdown fence', `\`\`\`text\n${stream}\`\`\`\n`],
  ['an indented paste', stream.replace(/^/gm, '    ')],
  ['CRLF and a BOM', `\uFEFF${stream.replaceAll('\n', '\r\n')}`],
  ['PowerShell', Buffer.from(`\uFEFF${HEAD}\r\n${stream.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${stream}`, 'utf16le').swap16()],
  ['an editor that drops blank lines', stream.replaceAll('\n\n', '\n').trim()],
  ['a JSON string', JSON.stringify(stream)],
  ['gzip', gzipSync(stream)],
])('reads a stream saved by %s', (_, saved) => {
  expect(shown(saved)).toEqual(EXPECTED);
  expect(read(saved).response).toMatchObject({ framing: 'sse', problem: null, reply: { terminated: true } });
});

it('reads events printed by jq, and a body followed by a prompt', () => {
  expect(shown(events.map((event) => JSON.stringify(event, null, 2)).join('\n'))).toEqual(EXPECTED);
  expect(shown(`${JSON.stringify(whole)}me@box:~$ `)).toEqual(EXPECTED);
});

it('reads a stream up to a cut inside a character', () => {
  const bytes = Buffer.from(stream);
  const { reply, problem } = read(bytes.subarray(0, bytes.indexOf('✓') + 1)).response;
  expect(outline(reply.choices[0].blocks)).toEqual(['reasoning: hm', 'text: Olá ']);
  expect(problem).toMatch(/^Event 5 .* is cut off/);
});

it('reads a whole body up to a cut, and names the place', () => {
  const saved = '{\n"choices": [\n{"message": {"content": "Hel';
  expect([shown(saved), shown(`${saved}\r\n`)]).toEqual([['text: Hel'], ['text: Hel']]);
  expect(read(saved).response.problem).toMatch(/cut off at line 3/);
});

it.each([
  ['{"type":"error","error":{"message":"busy"}}', 'anthropic', 400],
  ['[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"busy"}}]', 'gemini', 429],
  ['HTTP/1.1 503 Unavailable\r\n\r\nbusy', 'chat', 503],
  ['data: {"error":"busy"}\n\n', 'chat', 200],
])('reads the error %j', (saved, api, status) => {
  expect(read(saved)).toMatchObject({
    api,
    capture: { response: { status } },
    response: { reply: { error: { message: 'busy' } } },
  });
});

it('masks credentials in a saved head', () => {
  expect(JSON.stringify(read(`${HEAD}Set-Cookie: id=hunter2\r\n\r\n${stream}`).capture.response.headers)).not.toContain(
    'hunter2',
  );
});

it.each([
  [' \n', /no body/],
  ['<html><title>Sign in</title>', /a web page: Sign in/],
  ['Dear diary', /not JSON or an event stream. It begins: Dear diary/],
  ['{\n"choices": [\n{"message": oops}]}', /not JSON/],
  ['{\n"id": "a",\n"obj', /cut off at line 3/],
  ['{"messages":[{"role":"user"}]}', /a request/],
  ['{"total":3}', /fields are: total/],
  [Buffer.from([0x89, 0x50, 0, 0, 0xff]), /binary/],
  [Buffer.from(SPEAKERS.chat([SCRIPT[0], { kind: 'text', pieces: ['é'] }]).stream, 'latin1'), /not UTF-8 on line 7/],
  [Buffer.from(stream, 'utf16le'), /UTF-16 with no byte-order mark/],
  [`Sent:\n\`\`\`\n{}\n\`\`\`\nGot:\n\`\`\`\n${stream}\`\`\`\n`, /2 code blocks/],
  [`${HEAD}\r\n${stream}`.repeat(2), /more than one reply/],
])('says why it cannot read %j', (saved, reason) => {
  expect(() => read(saved)).toThrow(UserError);
  expect(() => read(saved)).toThrow(reason);
});

it.each(Object.entries(SPEAKERS).filter(([api]) => api !== 'gemini' && api !== 'bedrock'))(
  'refuses two %s streams in one file',
  (_, speak) => {
    expect(() => read(speak(SCRIPT).stream.repeat(2))).toThrow(/more than one reply/);
  },
);

it.each([
  ['Cohere', 'type', ['message-start', 'message-end']],
  ['Interactions', 'event_type', ['interaction.created', 'interaction.completed']],
])('refuses two streams of %s in one file', (_, member, types) => {
  const one = types.map((type) => `data: ${JSON.stringify({ [member]: type })}\n\n`).join('');
  expect(read(one).response.reply.terminated).toBe(true);
  expect(() => read(one + one)).toThrow(/second begins at event 3/);
});

it('tells a second reply by its id, and a stray last event from one', () => {
  const gemini = (responseId) => `data: ${JSON.stringify({ responseId, candidates: [{ finishReason: 'STOP' }] })}\n\n`;
  expect(() => read(gemini('a') + gemini('b'))).toThrow(/second begins at event 2/);
  expect(() => read(`${JSON.stringify({ ...whole, object: 'chat.completion' })}\n`.repeat(2))).toThrow(
    /more than one reply/,
  );
  expect(read(gemini('a') + gemini('a')).api).toBe('gemini');
  expect(shown(`${stream}data: [DONE]\n\ndata: {"choices":[],"cost":"0"}\n\n`)).toEqual(EXPECTED);
});
