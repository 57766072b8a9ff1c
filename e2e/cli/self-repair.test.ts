import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/midstream';
import { chatChunk, chatStream, post } from '../support/model-server';

const CHAT = '/v1/chat/completions';
const ASKING = { model: 'm', stream: true, messages: [{ role: 'user', content: 'Hi' }] };
const SSE = { 'content-type': 'text/event-stream' };
const answer = (response) => response.writeHead(200, SSE).end([...chatStream({ content: 'Done' })].join(''));

/** `judge` gives a refusal's words, or its status and body, or a way to answer, or nothing for the usual answer. */
async function setUp(flags, judge) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const json = JSON.parse(raw || '{}');
    seen.push({ url: request.url, raw, json });
    const verdict = judge(json, request.url) || answer;
    if (typeof verdict === 'function') return verdict(response);
    const [status, body] = Array.isArray(verdict) ? verdict : [400, JSON.stringify({ error: { message: verdict } })];
    response.writeHead(status, { 'content-type': 'application/json', 'x-refusal': String(seen.length) }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const engine = await serve({ upstream: `http://127.0.0.1:${server.address().port}`, flags });
  onTestFinished(async () => {
    await engine.stop();
    server.close().closeAllConnections();
  });
  const ask = (more = {}, path = CHAT) => post(engine.proxy + path, { ...ASKING, ...more });
  const learned = async () => (await engine.service.getState()).settings.learned;
  return { ...engine, seen, ask, learned };
}

const refusesSeed = ({ seed }) => seed !== undefined && 'What is a seed?';

test('a refusal never reaches the client, is in the capture, and is remembered for that model', async () => {
  const { ask, seen, json, learned } = await setUp(['--auto-lossy'], refusesSeed);
  expect((await ask({ seed: 1 })).text).toContain('Done');
  await ask({ seed: 2 });
  expect(seen.map(({ json }) => json.seed)).toEqual([1, undefined, undefined]);
  const [first, second] = await json('show', '1', '2');
  expect(first).toMatchObject({
    status: 200,
    attempts: [
      { api: 'chat', status: 400 },
      { api: 'chat', status: 200 },
    ],
    losses: [{ place: 'seed' }],
  });
  expect(second.attempts).toHaveLength(1);
  await expect
    .poll(learned)
    .toMatchObject([{ model: 'm', refusal: { exchange: 1, status: 400, words: 'What is a seed?' } }]);
  await ask({ model: 'other', seed: 3 });
  expect(seen[3].json.seed).toBe(3);
});

test('when nothing works, the client gets the first refusal as it was, and the search is not repeated', async () => {
  const refusal = '{ "error" : "zorp" }';
  const { proxy, ask, seen, json, learned } = await setUp(['--auto-lossy'], () => [422, refusal]);
  const reply = await fetch(proxy + CHAT, { method: 'POST', body: JSON.stringify({ ...ASKING, seed: 1 }) });
  expect([reply.status, reply.headers.get('x-refusal'), await reply.text()]).toEqual([422, '1', refusal]);
  const searched = seen.length;
  expect((await json('show', '1'))[0].attempts).toHaveLength(searched);
  await ask({ seed: 1 });
  await ask({ seed: 1 });
  expect(searched).toBeGreaterThan(2);
  expect([seen.length, await learned()]).toEqual([searched + 2, []]);
});

test('twenty requests that are refused at once cause one search', async () => {
  const { ask, seen, learned } = await setUp(['--auto-lossy'], ({ seed }) => seed && 'zorp');
  const replies = await Promise.all(Array.from({ length: 20 }, (_, at) => ask({ seed: at + 1, user: `u${at}` })));
  expect(replies.map(({ status }) => status)).toEqual(Array(20).fill(200));
  expect(
    new Set(
      seen
        .filter(({ json }) => json.max_tokens === 1)
        .map(({ json }) => json.seed)
        .filter(Boolean),
    ).size,
  ).toBe(1);
  await expect
    .poll(learned)
    .toMatchObject([{ rules: [{ rule: 'drop-request-fields', options: { fields: ['seed'] } }] }]);
});

test('nothing is learned from a reply that then fails', async () => {
  const cutting = (response) =>
    response.writeHead(200, SSE).write(chatChunk({ content: 'Do' }), () => response.destroy());
  const { ask, seen, learned } = await setUp(['--auto-lossy'], (json) => refusesSeed(json) || cutting);
  await ask({ seed: 1 }).catch(() => {});
  await ask({ seed: 2 }).catch(() => {});
  expect([seen.map(({ json }) => json.seed), await learned()]).toEqual([[1, undefined, 2, undefined], []]);
});

test('--auto loses nothing, and `fix --search` looks further when asked', async () => {
  const { ask, seen, run } = await setUp(['--auto'], refusesSeed);
  expect((await ask({ seed: 1 })).status).toBe(400);
  expect(seen.every(({ json }) => json.seed === 1)).toBe(true);
  expect(await run('fix', '1', '--search')).toMatchObject({ code: 1, stderr: expect.stringContaining('Try --lossy') });
  expect((await run('fix', '1', '--search', '--lossy')).stdout).toContain('Learned: drop-request-fields');
  expect((await ask({ seed: 1 })).status).toBe(200);
});

test('with nothing to repair, bytes pass unchanged and a stream is not held', async () => {
  const [opening, ...rest] = chatStream({ content: 'Done' });
  let finish = () => {};
  const { proxy, seen } = await setUp(['--auto-lossy'], () => (response) => {
    response.writeHead(200, SSE).write(opening);
    finish = () => response.end(rest.join(''));
  });
  const body =
    '{"model":"m",  "seed": 12345678901234567890,"stream":true,"messages":[{"role":"developer","content":"\\u0041"}]}';
  const reply = await fetch(proxy + CHAT, { method: 'POST', body });
  let received = '';
  for await (const chunk of reply.body) {
    received += Buffer.from(chunk);
    if (received === opening) finish();
  }
  expect([received, seen.map(({ raw }) => raw)]).toEqual([opening + rest.join(''), [body]]);
});

test.each([
  ['lacks /v1', '/chat/completions', [200, '{"error":"Unexpected endpoint or method. (POST /chat/completions)"}']],
  ['has /v1 twice', '/v1/v1/chat/completions', [404, 'Not Found']],
])('a base URL that %s is corrected, by `fix` and by itself', async (_, path, missing) => {
  const judge = (_, url) => url !== CHAT && missing;
  const byHand = await setUp([], judge);
  await byHand.ask({}, path);
  await byHand.json('fix', '1');
  expect((await byHand.ask({}, path)).text).toContain('Done');

  const { ask, seen } = await setUp(['--auto'], judge);
  expect((await ask({}, path)).text).toContain('Done');
  await ask({}, path);
  expect(seen.map(({ url }) => url)).toEqual([path, CHAT, CHAT]);
});

test('an API that the server lacks is translated, and one that it has is not', async () => {
  const { ask, seen, json } = await setUp(['--auto'], (_, url) => url === '/v1/responses' && [404, 'Not Found']);
  const codex = { messages: undefined, input: 'Hi' };
  expect((await ask(codex, '/v1/responses')).text).toContain('response.completed');
  await ask(codex, '/v1/responses');
  await ask({ max_tokens: 9 }, '/v1/messages');
  expect(seen.map(({ url }) => url)).toEqual(['/v1/responses', CHAT, CHAT, '/v1/messages']);
  expect((await json('show', '1'))[0]).toMatchObject({
    api: 'responses',
    attempts: [{ api: 'responses' }, { api: 'chat' }],
  });
});

test('a local server that says what it is gets what it needs at the first try, and a plain request asks it nothing', async () => {
  const about = {
    '/v1/models': { object: 'list', data: [{ id: 'm', owned_by: 'llamacpp' }] },
    '/props': { chat_template: "{{ raise_exception('System message must be at the beginning.') }}" },
  };
  const { ask, seen, learned } = await setUp(
    ['--auto-lossy'],
    (_, url) => url in about && [200, JSON.stringify(about[url])],
  );
  await ask();
  await ask({ messages: [...ASKING.messages, { role: 'system', content: 'Be brief.' }] });
  expect(seen.map(({ url }) => url)).toEqual([CHAT, '/v1/models', '/props', CHAT]);
  expect(seen[3].json.messages.slice(1).map(({ role }) => role)).not.toContain('system');
  await expect
    .poll(learned)
    .toMatchObject([{ refusal: { status: null, words: expect.stringContaining('llama.cpp') } }]);
});

test('a complaint that a template may never make does not turn calls into text', async () => {
  const about = {
    '/v1/models': { object: 'list', data: [{ id: 'm', owned_by: 'llamacpp' }] },
    '/props': { chat_template: "{{ raise_exception('Only user and assistant roles are supported!') }}" },
  };
  const { ask, seen } = await setUp(['--auto-lossy'], (_, url) => url in about && [200, JSON.stringify(about[url])]);
  const loop = [
    { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: { name: 'run', arguments: '{}' } }] },
    { role: 'tool', tool_call_id: 'a', content: 'passed' },
  ];
  await ask({ messages: [...ASKING.messages, { role: 'system', content: 'Be brief.' }, ...loop] });
  expect(seen.map(({ url }) => url)).toEqual(['/v1/models', '/props', CHAT]);
  expect(seen[2].json.messages.slice(-2)).toEqual(loop);
});

test('a server that can only stream still gives a document to a client that wants one', async () => {
  const { ask } = await setUp(['--auto-lossy'], ({ stream }) => !stream && 'Stream must be set to true');
  expect(JSON.parse((await ask({ stream: undefined })).text).choices[0].message.content).toBe('Done');
});

test('a fault of a reply that a safe rule repairs is learned', async () => {
  const call = { index: 0, id: 'a', type: 'function', function: { name: 'run', arguments: '{}' } };
  const stream = `${chatChunk({ role: 'assistant', tool_calls: [call] })}${chatChunk({}, 'stop')}data: [DONE]\n\n`;
  const { ask, learned } = await setUp(['--auto'], () => (response) => response.writeHead(200, SSE).end(stream));
  await ask();
  expect((await ask()).text).toContain('"finish_reason":"tool_calls"');
  expect(await learned()).toMatchObject([{ model: 'm', rules: [{ rule: 'finish-with-tool-calls' }] }]);
});

const RESPONSES = '/v1/responses';
const CODEX = { messages: undefined, input: 'Hi' };
const chatOnly = (_, url) => url !== CHAT && [404, 'Not Found'];
const showing = (...images) => ({
  messages: images.map((data) => ({
    role: 'user',
    content: [{ type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } }],
  })),
});

describe('a lesson leaves alone', () => {
  test('a request in another API', async () => {
    const { ask, seen } = await setUp(
      ['--auto'],
      (body, url) => url === CHAT && 'store' in body && "Unknown parameter: 'store'.",
    );
    await ask({ store: false });
    await ask({ ...CODEX, store: false }, RESPONSES);
    await ask({ store: false });
    expect(seen.map(({ json }) => json.store)).toEqual([false, undefined, false, undefined]);
  });

  test('a sound image, until a second of one conversation is refused', async () => {
    const { ask, seen } = await setUp(['--auto-lossy'], (body) => JSON.stringify(body).includes('BAD') && 'zorp');
    const arrives = async (...images) => {
      expect((await ask(showing(...images))).status).toBe(200);
      return seen.at(-1).raw.includes('GOOD');
    };
    expect([await arrives('BAD1'), await arrives('BAD1', 'GOOD'), await arrives('BAD1', 'BAD2', 'GOOD')]).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('a sound schema, after an invalid one', async () => {
    const { ask, seen } = await setUp(
      ['--auto-lossy'],
      (body) => body.response_format?.json_schema.schema.type === 'array' && "Invalid schema for response_format 'a'.",
    );
    const format = (type) => ({ type: 'json_schema', json_schema: { name: 'a', schema: { type } } });
    expect((await ask({ response_format: format('array') })).status).toBe(200);
    await ask({ response_format: format('object') });
    expect(seen.at(-1).json.response_format).toEqual(format('object'));
  });

  test('an API of which only compaction is missing', async () => {
    const { ask, seen } = await setUp(['--auto'], (_, url) => url.endsWith('/compact') && [404, 'Not Found']);
    expect((await ask(CODEX, `${RESPONSES}/compact`)).status).toBe(200);
    await ask(CODEX, RESPONSES);
    expect(seen.map(({ url }) => url)).toEqual([`${RESPONSES}/compact`, CHAT, RESPONSES]);
  });
});

test('one 404 from an endpoint that has worked is tried again as it is', async () => {
  let count = 0;
  const { ask, seen } = await setUp(['--auto'], () => ++count === 2 && [404, '404 page not found']);
  for (let round = 0; round < 3; round++) expect((await ask()).status).toBe(200);
  expect(seen.map(({ url }) => url)).toEqual([CHAT, CHAT, CHAT, CHAT]);
});

test('under --auto, a learned translation serves its side endpoints, and refuses what it would lose', async () => {
  const { ask, proxy, seen } = await setUp(['--auto'], chatOnly);
  const [id] = /resp_\w+/.exec((await ask(CODEX, RESPONSES)).text);
  const searching = await ask({ ...CODEX, tools: [{ type: 'web_search' }] }, RESPONSES);
  expect([searching.status, searching.text]).toEqual([400, expect.stringMatching(/web_search.*--auto-lossy/)]);
  expect((await fetch(`${proxy}${RESPONSES}/${id}`)).status).toBe(200);
  expect(seen.map(({ url }) => url)).toEqual([RESPONSES, CHAT]);
});

test("a server's compressed front page is no repair", async () => {
  const headers = { 'content-type': 'text/html', 'content-encoding': 'gzip' };
  const page = (response) => response.writeHead(200, headers).end(gzipSync('<!doctype html><p>App'));
  const { ask, learned } = await setUp(['--auto'], (_, url) => (url.startsWith('/v1/') ? [404, 'Not Found'] : page));
  expect([(await ask()).status, await learned()]).toEqual([404, []]);
});

test('a refused request does not wait for all of a slow answer to another', async () => {
  const slow = [];
  const { ask } = await setUp(
    ['--auto-lossy'],
    (body) => refusesSeed(body) || (body.user && ((response) => slow.push(response))),
  );
  const first = ask({ seed: 1, user: 'slow' });
  await expect.poll(() => slow.length).toBe(1);
  expect((await ask({ seed: 1 })).text).toContain('Done');
  answer(slow[0]);
  expect((await first).text).toContain('Done');
});
