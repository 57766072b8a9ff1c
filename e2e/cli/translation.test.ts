import { on, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { commandsIn, launch, midstream, scratch, serve } from '../support/midstream';
import { chatChunk, chatStream, modelServer, post, sse } from '../support/model-server';

const user = { role: 'user', content: 'Read the note.' };
const ask = { model: 'claude', max_tokens: 100, messages: [user] };
const call = { index: 0, id: 'call_1', type: 'function', function: { name: 'read', arguments: '{}' } };
const NOT_FOUND = { status: 404, json: { detail: 'Not Found' } };

/** A server that has only Chat and the model `qwen`. It thinks and calls a tool, and then answers. */
const chatOnly = () =>
  modelServer((body, { url }) => {
    if (url === '/v1/models') return { json: { data: [{ id: 'nomic-embed' }, { id: 'qwen' }] } };
    if (url !== '/v1/chat/completions') return NOT_FOUND;
    const { model, messages } = JSON.parse(body);
    if (model !== 'qwen')
      return { status: 404, json: { error: { message: `The model \`${model}\` does not exist.` } } };
    const last = messages.at(-1).role === 'tool' ? { content: 'Done.' } : { tool_calls: [call] };
    return chatStream({ reasoning: 'The note has it.' }, last);
  });

const TO_QWEN = ['--upstream-api', 'chat', '--model', 'qwen'];
const idsOf = ({ findings }) => findings.map(({ id }) => id);

it('names a missing API and then an unknown model, and `fix` alone makes the request work', async () => {
  const server = await chatOnly();
  const { proxy, dataDir } = await serve({ upstream: server.url });
  const cli = commandsIn(dataDir);
  const send = () =>
    post(`${proxy}/v1/messages`, ask, { 'x-api-key': 'k3y-of-the-client', 'anthropic-version': '2023-06-01' });

  expect((await send()).status).toBe(404);
  expect(idsOf((await cli.json('show', '1'))[0])).toEqual(['api-missing']);
  await cli.json('fix', '1');

  expect(JSON.parse((await send()).text).error).toEqual({
    type: 'not_found_error',
    message: 'The model `claude` does not exist.',
  });
  const [refused] = await cli.json('show', '2');
  expect(refused.findings).toMatchObject([{ id: 'unknown-model', message: expect.stringContaining('It has qwen.') }]);
  await cli.json('fix', '2');

  expect(JSON.parse((await send()).text).content.map(({ type }) => type)).toEqual(['thinking', 'tool_use']);
  expect(server.received.slice(1).map(({ headers }) => headers.authorization)).toEqual(
    Array(3).fill('Bearer k3y-of-the-client'),
  );
  const [worked] = await cli.json('show', '3');
  expect(worked).toMatchObject({ api: 'anthropic', findings: [], attempts: [{ api: 'chat', status: 200 }] });
  expect(JSON.stringify(worked)).not.toContain('k3y');
});

it("asks for a server's models only for a fix, where nothing is on", async () => {
  const server = await chatOnly();
  const { proxy, json } = await serve({ upstream: server.url });
  await post(`${proxy}/v1/chat/completions`, ask);
  expect(idsOf((await json('list'))[0])).toEqual(['unknown-model']);
  await json('show', '1');
  expect(server.received).toHaveLength(1);
  expect(await json('fix', '1')).toMatchObject([{ rule: 'map-model', options: { from: 'claude', to: 'qwen' } }]);
  expect((await json('show', '1'))[0].findings[0].message).toContain('It has qwen.');
});

it.each([
  [['qwen:latest', 'nomic-embed'], 'claude-opus', 'qwen:latest'],
  [['qwen:latest'], 'gemma', 'gemma'],
  [['qwen:latest', 'gemma:latest'], 'claude-opus', 'claude-opus'],
])('on an Ollama that has %j, sends a request for %s to %s', async (names, model, sent) => {
  const server = await modelServer(() => ({ json: { models: names.map((name) => ({ name })) } }));
  const { proxy } = await serve({ upstream: server.url, flags: ['--upstream-api', 'ollama', '--profile', 'ollama'] });
  await post(`${proxy}/v1/messages`, { ...ask, model });
  expect(JSON.parse(server.received.find(({ url }) => url === '/api/chat').body).model).toBe(sent);
});

describe('after a restart, the server gets its reasoning back under its own name', () => {
  async function twoTurns(path, first, next) {
    const server = await chatOnly();
    const before = await serve({ upstream: server.url, flags: TO_QWEN });
    const reply = JSON.parse((await post(before.proxy + path, first)).text);
    await before.stop();
    const after = await serve({ upstream: server.url, flags: TO_QWEN, dataDir: before.dataDir });
    expect((await post(after.proxy + path, next(reply))).text).toContain('Done.');
    expect(JSON.parse(server.received[1].body).messages[1]).toMatchObject({ reasoning: 'The note has it.' });
    const turns = await commandsIn(after.dataDir).json('show', '1', '2');
    expect(turns.map(({ conversation, findings }) => [conversation, findings])).toEqual(Array(2).fill([1, []]));
  }

  it('from an envelope', () =>
    twoTurns('/v1/messages', ask, ({ content }) => ({
      ...ask,
      messages: [
        user,
        { role: 'assistant', content },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1', content: 'ok' }] },
      ],
    })));

  const asked = { model: 'm', input: [user] };
  const result = { type: 'function_call_output', call_id: 'call_1', output: 'ok' };

  it('from the record, for a client that names the last response', () =>
    twoTurns('/v1/responses', asked, ({ id }) => ({ model: 'm', previous_response_id: id, input: [result] })));

  it('from the record, for a client that names its items', () =>
    twoTurns('/v1/responses', asked, ({ output }) => ({
      model: 'm',
      input: [user, { type: 'item_reference', id: output[0].id }, output[1], result],
    })));

  it('from the record, for a client that sends none back', () =>
    twoTurns('/api/chat', { model: 'm', stream: false, messages: [user] }, ({ message }) => ({
      model: 'm',
      stream: false,
      messages: [user, { ...message, thinking: undefined }, { role: 'tool', tool_name: 'read', content: 'ok' }],
    })));
});

async function create({ proxy }, more) {
  const { text } = await post(`${proxy}/v1/responses`, { model: 'm', stream: true, ...more });
  return /resp_\w+/.exec(text)[0];
}

it("goes on with a chain of responses when a user's module is switched on, and off again", async () => {
  const [server, file] = [await chatOnly(), join(scratch(), 'idle.mjs')];
  const engine = await serve({ upstream: server.url, flags: TO_QWEN });
  writeFileSync(file, "export default () => ({ id: 'idle', apis: ['chat'], request: () => [] });");
  await engine.json('rules', 'module', file);
  const first = await create(engine, { input: 'One' });
  await engine.json('rules', 'enable', 'idle');
  const second = await create(engine, { input: 'Two', previous_response_id: first });
  await engine.json('rules', 'disable', 'idle');
  await create(engine, { input: 'Three', previous_response_id: second });
  expect(server.received.map(({ body }) => body.match(/One|Two|Three/g).join())).toEqual([
    'One',
    'One,Two',
    'One,Two,Three',
  ]);
});

it('does not send, after a restart, what the user took out of a history at a breakpoint', async () => {
  const server = await chatOnly();
  const before = await serve({ upstream: server.url, flags: TO_QWEN });
  await before.service.updateSettings({ breakpoints: [{ id: 'b', enabled: true, url: '', body: 'Private' }] });
  const creating = create(before, { input: 'Private' });
  const { key } = await vi.waitUntil(async () => (await before.service.getState()).held[0], 20_000);
  const body = JSON.stringify({ model: 'm', stream: true, input: 'Edited' });
  await before.service.releaseRequest({ key, how: { action: 'continue', body } });
  const next = { model: 'm', input: 'Two', previous_response_id: await creating };
  await before.stop();
  const after = await serve({ upstream: server.url, flags: TO_QWEN, dataDir: before.dataDir });
  expect((await post(`${after.proxy}/v1/responses`, next)).text).toContain('previous_response_not_found');
  expect(server.received).toHaveLength(1);
});

it('finds a whole chain of responses after a restart, but none that was deleted or not to be stored', async () => {
  const server = await chatOnly();
  const before = await serve({ upstream: server.url, flags: TO_QWEN });
  const first = await create(before, { input: 'One' });
  const last = await create(before, { input: 'Two', previous_response_id: first });
  const unstored = await create(before, { input: 'Three', previous_response_id: last, store: false });
  const deleted = await create(before, { input: 'Forget this' });
  await fetch(`${before.proxy}/v1/responses/${deleted}`, { method: 'DELETE' });
  await before.stop();
  const after = await serve({ upstream: server.url, flags: TO_QWEN, dataDir: before.dataDir });
  await create(after, { input: 'Three', previous_response_id: last });
  expect(server.received[4].body).toEqual(server.received[2].body);

  const statusOf = async (id, method) => (await fetch(`${after.proxy}/v1/responses/${id}`, { method })).status;
  const statuses = [
    await statusOf(unstored),
    await statusOf(deleted),
    await statusOf(first),
    await statusOf(first, 'DELETE'),
  ];
  expect([...statuses, await statusOf(first)]).toEqual([404, 404, 200, 200, 404]);
});

it('takes its envelopes out of a conversation that is resumed with no translation and no rule', async () => {
  const before = await serve({ upstream: (await chatOnly()).url, flags: TO_QWEN });
  const { content } = JSON.parse((await post(`${before.proxy}/v1/messages`, ask)).text);
  await before.stop();
  const vendor = await modelServer(() => ({ json: {} }));
  const { proxy } = await serve({ upstream: vendor.url, dataDir: before.dataDir });
  await post(`${proxy}/v1/messages`, { ...ask, messages: [user, { role: 'assistant', content }, user] });
  expect(JSON.parse(vendor.received[0].body).messages[1].content).toEqual([content[1]]);
});

it('forwards each event before the server sends the next, and ends a cut stream with an error', async () => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const server = await modelServer(async function* () {
    yield chatChunk({ role: 'assistant', content: 'First' });
    await released;
    throw new Error('The server dies.');
  });
  const { proxy } = await serve({ upstream: server.url, flags: TO_QWEN });
  const response = await fetch(`${proxy}/v1/messages`, {
    method: 'POST',
    body: JSON.stringify({ ...ask, stream: true }),
  });
  let text = '';
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    text += piece;
    if (text.includes('First')) release();
  }
  expect(text).toMatch(/event: error\n.*broke off.*\n\n$/);
  expect(text).not.toContain('message_stop');
});

it("lists each loss, makes a finding of a dropped tool, and finds the server's faults but not its form", async () => {
  const bare = { choices: [{ delta: { content: '<think>Hm.</think>Yes.' }, finish_reason: 'stop' }] };
  const server = await modelServer(() => [sse(bare)]);
  const { proxy, dataDir } = await serve({ upstream: server.url, flags: TO_QWEN });
  const cli = commandsIn(dataDir);
  const request = { model: 'm', stream: true, input: 'Hi', tools: [{ type: 'web_search' }] };
  await post(`${proxy}/v1/responses`, request);
  const [first] = await cli.json('show', '1');
  expect(first.losses).toMatchObject([{ place: 'tools[0]' }]);
  expect(idsOf(first).sort()).toEqual(['think-tags-in-content', 'translation-loss']);

  await cli.json('fix', '1');
  await post(`${proxy}/v1/responses`, request);
  const [second] = await cli.json('show', '2');
  expect(second.blocks.map(({ kind }) => kind)).toEqual(['reasoning', 'text']);
  expect(idsOf(second)).toEqual(['translation-loss']);
});

it('keeps both legs through an export and an import', async () => {
  const { proxy, dataDir } = await serve({ upstream: (await chatOnly()).url, flags: TO_QWEN });
  await post(`${proxy}/v1/messages`, { ...ask, stream: true });
  const file = join(scratch(), 'both.midstream');
  await commandsIn(dataDir).json('export', '1', '--output', file);
  const other = commandsIn();
  await other.json('import', file);
  const [imported] = await other.json('show', '1');
  expect(imported).toMatchObject({ api: 'anthropic', attempts: [{ api: 'chat' }], findings: [] });
  expect(imported.blocks.map(({ kind }) => kind)).toEqual(['reasoning', 'tool_call']);
});

/** Opens a socket, and gives a function that sends a call and resolves to its events. */
async function connect(url) {
  const socket = new WebSocket(`${url}/v1/responses`, { headers: { authorization: 'Bearer k3y-of-the-client' } });
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return async (call) => {
    const events = [];
    socket.send(JSON.stringify({ type: 'response.create', model: 'm', store: false, ...call }));
    for await (const [message] of on(socket, 'message')) {
      events.push(JSON.parse(message));
      if (/^(error|response\.(completed|failed))$/.test(events.at(-1).type)) return events;
    }
  };
}

describe('a client on a WebSocket', () => {
  it('is served by a server that has only HTTP, and both legs are recorded as they were', async () => {
    const server = await chatOnly();
    const { proxy, json, dataDir } = await serve({ upstream: server.url, flags: TO_QWEN });
    const create = await connect(proxy);
    const [, warm] = await create({ generate: false, input: [{ role: 'developer', content: 'Be brief.' }] });
    const first = await create({ previous_response_id: warm.response.id, input: [user], stream_id: 'a' });
    expect(first.map(({ stream_id }) => stream_id)).toEqual(first.map(() => 'a'));
    const result = { type: 'function_call_output', call_id: 'call_1', output: 'ok' };
    const last = await create({ previous_response_id: first.at(-1).response.id, input: [result] });
    expect(last.at(-1).response.output.at(-1).content[0].text).toBe('Done.');
    expect(JSON.parse(server.received[1].body).messages).toMatchObject([
      { role: 'system', content: 'Be brief.' },
      user,
      { reasoning: 'The note has it.', tool_calls: [{ id: 'call_1' }] },
      { role: 'tool' },
    ]);
    expect(server.received[1].headers).toMatchObject({ authorization: 'Bearer k3y-of-the-client' });
    const shown = await json('show', '1', '2', '3');
    expect(shown).toMatchObject(Array(3).fill({ transport: 'websocket', conversation: 1, findings: [], losses: [] }));
    expect(shown[1]).toMatchObject({ attempts: [{ api: 'chat' }], blocks: [{ kind: 'reasoning' }, { name: 'read' }] });
    const cassette = await commandsIn(dataDir).run('export', '2', '--format', 'vcrpy', '--side', 'server', '-o', '-');
    expect(cassette.stdout).toContain('/v1/chat/completions');
  });

  it('gets each error as a message, and can go on', async () => {
    const { proxy } = await serve({ upstream: (await chatOnly()).url, flags: ['--upstream-api', 'chat'] });
    const create = await connect(proxy);
    expect(await create({ input: 'Hi' })).toMatchObject([
      { status: 404, error: { message: expect.stringContaining('does not exist') } },
    ]);
    expect(await create({ previous_response_id: 'resp_gone' })).toMatchObject([
      { status: 400, error: { code: 'previous_response_not_found' } },
    ]);
    expect(await create({ type: 'response.cancel' })).toMatchObject([{ type: 'error', status: 400 }]);
    expect((await create({ model: 'qwen', input: 'Hi' })).at(-1).type).toBe('response.completed');
  });

  it("has its key masked where the server's stream spells it out in pieces", async () => {
    const server = await modelServer(() => chatStream({ content: 'k3y-of-th' }, { content: 'e-client' }));
    const { proxy, dataDir } = await serve({ upstream: server.url, flags: TO_QWEN });
    await (await connect(proxy))({ input: 'Hi' });
    const { stdout } = await midstream(['export', '1', '-o', '-', '--data-dir', dataDir]);
    expect(stdout).toContain('chat/completions');
    expect(stdout).not.toContain('k3y-of-th');
  });
});

it.each([[[]], [['--side', 'client']], [['--side', 'server']]])('replays the legs that %j names', async (flags) => {
  const server = await chatOnly();
  const { proxy, json } = await serve({ upstream: server.url, flags: TO_QWEN });
  const asClient = async (url) => [
    (await post(`${url}/v1/messages`, { ...ask, stream: true })).text,
    await (await fetch(`${url}/api/tags`)).text(),
    await (await connect(url))({ input: 'By socket' }),
  ];
  const live = await asClient(proxy);
  const file = join(scratch(), 'legs.midstream');
  await json('export', '1', '2', '3', '--output', file);
  const replay = await launch(['replay', file, ...flags]);
  if (!flags.includes('server')) expect(await asClient(replay.url)).toEqual(live);
  if (flags.includes('client')) return;

  // The server's leg stands in for the server, behind a proxy that translates again.
  const again = await serve({ upstream: replay.url, flags: TO_QWEN });
  const comparable = (replies) => JSON.stringify(replies).replace(/[\da-f]{32}|bWlkc3RyZWFt[\w+/=]+|_at":\d+/g, '');
  expect(comparable(await asClient(again.proxy))).toBe(comparable(live));
});
