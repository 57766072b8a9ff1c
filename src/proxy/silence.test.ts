import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, it } from 'vitest';
import { itemEvents } from '../apis/responses/item-stream';
import { replyPieces } from '../faults/examples/exchange';
import * as part from '../faults/examples/replies';
import { call } from './testing/clients';
import { on, startRig, textOf, until } from './testing/rig';
import { startServer } from './testing/servers';

const SSE = { 'content-type': 'text/event-stream' };
const WAITING = [{ rule: 'keep-client-waiting', upstream: null, options: { seconds: 1 } }];
const messages = [{ role: 'user', content: 'Hi' }];
const stream = (api, ...events) => replyPieces(api, { events }).join('');
const item = part.messageItem('Yes.');
const about = { id: 'c', object: 'chat.completion.chunk', created: 1, model: 'm' };
const yes = { ...about, ...part.chunk({ role: 'assistant', content: 'Yes.' }, 'stop') };

/** The server answers only once the client has been sent a sign of life. */
async function afterSilence(answer, { sendsHead = false } = {}) {
  const server = await startServer(async (response) => {
    if (sendsHead) response.writeHead(200, SSE).flushHeaders();
    await until(() => textOf(rig.feed.captures[0]?.delivered));
    answer(response);
  });
  const rig = await startRig({ upstream: server.url, rules: WAITING });
  return rig;
}

const options = (rig) => ({ baseURL: `${rig.url}/v1`, apiKey: 'test-key', maxRetries: 0 });
const CLIENTS = {
  chat: async (rig) =>
    (await new OpenAI(options(rig)).chat.completions.stream({ model: 'm', messages }).finalChatCompletion()).choices[0]
      .message.content,
  responses: async (rig) =>
    (await new OpenAI(options(rig)).responses.stream({ model: 'm', input: 'Hi' }).finalResponse()).output[0].content[0]
      .text,
  anthropic: (rig) =>
    new Anthropic({ ...options(rig), baseURL: rig.url }).messages
      .stream({ model: 'm', max_tokens: 9, messages })
      .finalText(),
};

const STREAMS = {
  chat: stream('chat', yes, part.DONE),
  responses: stream('responses', part.CREATED, ...itemEvents(item, 0), part.completed(item)),
  anthropic: stream(
    'anthropic',
    part.MESSAGE_START,
    part.blockStart(0, 'text'),
    part.blockDelta(0, 'text', 'Yes.'),
    part.blockStop(0),
    ...part.MESSAGE_END,
  ),
};

describe.each(Object.keys(CLIENTS))('the official %s client', (api) => {
  it.each([true, false])('reads a stream that was kept alive (the head had come: %s)', async (sendsHead) => {
    const rig = await afterSilence(
      (response) => (sendsHead ? response : response.writeHead(200, SSE)).end(STREAMS[api]),
      { sendsHead },
    );
    expect(await CLIENTS[api](rig)).toBe('Yes.');
    const capture = await rig.ended();
    expect([textOf(capture.response), capture.changes[0].rule]).toEqual([STREAMS[api], 'keep-client-waiting']);
    expect(textOf(capture.delivered).indexOf(STREAMS[api])).toBeGreaterThan(0);
  });
});

it("gives a refusal that comes after the client's head as an error event", async () => {
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
  const rig = await afterSilence((response) =>
    response.writeHead(400, headers).end(gzipSync('{"error":{"message":"No such model"}}')),
  );
  await expect(CLIENTS.anthropic(rig)).rejects.toThrow('No such model');
  expect((await rig.ended()).response.status).toBe(400);
});

it('says so when the server hangs up after that head', async () => {
  const rig = await afterSilence((response) => response.destroy());
  await expect(CLIENTS.chat(rig)).rejects.toThrow(/closed|reset|hung/i);
});

it('sends Gemini CLI nothing but line ends', async () => {
  const reply = stream('gemini', { candidates: [{ content: { parts: [{ text: 'Yes.' }] }, finishReason: 'STOP' }] });
  const rig = await afterSilence((response) => response.writeHead(200, SSE).end(reply));
  const { text } = await call(`${rig.url}/v1beta/models/m:streamGenerateContent?alt=sse`, { body: '{"contents":[]}' });
  expect([text[0], text.trimStart()]).toEqual(['\n', reply]);
});

it('ends a finished stream that the server keeps open with comments', async () => {
  const server = await startServer((response) => {
    response.writeHead(200, SSE).write(stream('chat', yes));
    const beats = setInterval(() => response.write(': wait\n\n'), 200);
    response.on('close', () => clearInterval(beats));
  });
  const rig = await startRig({ upstream: server.url, rules: on('close-finished-stream', 'finish-chat-stream') });
  expect(await CLIENTS.chat(rig)).toBe('Yes.');
  const capture = await rig.ended();
  expect([capture.outcome, textOf(capture.delivered).endsWith(part.DONE)]).toEqual(['complete', true]);
});
