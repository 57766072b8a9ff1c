import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ask, captureWith, chatEvent, chatEvents, exported, KEY } from '../../src/fixtures/testing/captures';
import { commandsIn, jsonLines, launch, midstream, scratch, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const dir = scratch();
const file = (name: string) => join(dir, name);
const read = (name: string) => readFileSync(file(name), 'utf8');

describe('a capture', () => {
  const stream = chatStream(
    { content: '<think>Hm.</think>Use ' },
    { content: KEY.slice(0, 12) },
    { content: KEY.slice(12) },
  );
  let cli: ReturnType<typeof commandsIn>;

  beforeAll(async () => {
    const server = await modelServer(() => stream);
    const engine = await serve({ upstream: server.url, flags: ['--rule', 'split-think-tags'] });
    for (const question of ['First', `Is ${KEY} mine, ada@example.com?`]) {
      await post(`${engine.proxy}/v1/chat/completions`, ask(question), { authorization: 'Bearer hidden-0123456789' });
    }
    await engine.json('export', '-o', file('live.midstream'));
    await engine.stop();
    cli = commandsIn(engine.dataDir);
  });

  test('exports alike from a running engine, from its folder and from an import', async () => {
    const other = commandsIn();
    expect(await other.json('import', file('live.midstream'))).toMatchObject([
      { format: 'midstream', exchanges: 2, problems: [] },
    ]);
    for (const from of [cli, other]) expect((await from.run('export', '-o', '-')).stdout).toBe(read('live.midstream'));
    expect(read('live.midstream')).not.toMatch(new RegExp(`hidden-|${KEY.slice(12)}`));
  });

  test('exports a selection, with more redacted on request', async () => {
    const [result] = await cli.json('export', '2', '--format', 'har', '--redact-emails', '-o', file('deep/one.har'));
    expect(result.redacted.map(({ kind }) => kind)).toEqual(['credential', 'key', 'email']);
    expect(JSON.parse(read('deep/one.har')).log.entries).toHaveLength(1);
    await cli.json('export', '--format', 'sse', '-o', file('replies'));
    expect(readdirSync(file('replies'))).toEqual(['reply-1.sse', 'reply-2.sse']);
  });

  test('is not exported on a mistake', async () => {
    const attempt = (...args: string[]) => cli.run('export', ...args, '-o', file('none'));
    expect(await attempt('--format', 'pdf')).toMatchObject({ code: 2, stderr: expect.stringContaining('har, sse') });
    expect(await attempt('99')).toMatchObject({ code: 1, stderr: expect.stringContaining('99') });
    expect(existsSync(file('none'))).toBe(false);
  });

  test('replays its original side to a client with another key', async () => {
    const replay = await launch(['replay', file('live.midstream'), '--side', 'original'], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const url = `${replay.url}/v1/chat/completions`;
    expect((await post(url, ask('Is other-key mine, ada@example.com?'))).text).toContain('<think>Hm.</think>');
    expect(await post(url, ask('Second'))).toMatchObject({ status: 404, text: expect.stringContaining('Second') });
    await replay.stop();
  });
});

test('import goes on past a file that it cannot read, and fails', async () => {
  const cli = commandsIn();
  const { code, stdout, stderr } = await cli.run(
    'import',
    file('absent.har'),
    'src/fixtures/samples/version-1.midstream',
  );
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining('absent.har cannot be read: there is no such file'),
  });
  expect(stdout).toContain('3 exchanges');
  expect(await cli.json('sessions')).toHaveLength(1);
});

test('check fails on findings, and on an entry that it could not check', async () => {
  const sound = await exported([captureWith()], 'midstream');
  const faulty = await exported([captureWith({ reply: chatEvents('Hello').slice(0, 1) })], 'har');
  const damaged = (await exported([captureWith(), captureWith()], 'midstream')).replace('"POST"', '7');
  for (const [name, text] of Object.entries({ sound, faulty, damaged })) writeFileSync(file(name), text);
  expect((await midstream(['check', file('sound')])).code).toBe(0);
  expect((await midstream(['check', file('damaged')])).code).toBe(1);
  const { code, stdout } = await midstream(['check', file('sound'), file('faulty'), '--json']);
  const findings = jsonLines(stdout);
  expect([code, findings[0].file, findings[0].exchange]).toEqual([1, file('faulty'), 1]);
  expect((await midstream(['check', file('faulty'), ...findings.flatMap(({ id }) => ['--ignore', id])])).code).toBe(0);
});

test('check numbers exchanges as their file does, in its findings too', async () => {
  const call = { id: 'call_1', type: 'function', function: { name: 'read', arguments: '{}' } };
  const first = captureWith({
    reply: [chatEvent({ role: 'assistant', tool_calls: [{ index: 0, ...call }] }, 'tool_calls')],
  });
  const history = [...ask('Hi').messages, { role: 'assistant', tool_calls: [call] }, ...ask('More').messages];
  const second = captureWith({ request: { ...ask('Hi'), messages: history } });
  const text = await exported([captureWith({ request: ask('Damaged') }), first, second], 'har');
  for (const name of ['one.har', 'two.har']) writeFileSync(file(name), text.replace('"POST"', '7'));
  const findings = jsonLines((await midstream(['check', file('one.har'), file('two.har'), '--json'])).stdout);
  const [one, two] = ['one.har', 'two.har'].map((name) =>
    findings.filter((finding) => finding.file === file(name)).map(({ exchange, message }) => `${exchange}: ${message}`),
  );
  expect(one).toContainEqual(expect.stringMatching(/^3: .*(exchange |#)2\b/));
  expect(two).toEqual(one);
});

test('shrink keeps a finding of a reply that was no refusal', async () => {
  const server = await modelServer((body) =>
    chatStream({ content: body.includes('needle') ? '<think>Hm.</think>Yes' : 'Yes' }),
  );
  onTestFinished(server.close);
  const engine = await serve({ upstream: server.url });
  const messages = ['hay', 'needle', 'straw'].map((content) => ({ role: 'user', content }));
  await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', stream: true, messages });
  for (const flags of [[], ['--finding', 'empty-reply']]) {
    const { code, stderr } = await engine.run('shrink', '1', '--yes', ...flags);
    expect([code, stderr, server.received.length]).toEqual([1, expect.stringContaining('think-tags-in-content'), 1]);
  }
  const [{ id, request }] = await engine.json('shrink', '1', '--yes', '--finding', 'think-tags-in-content');
  expect(JSON.parse(request).messages).toEqual([messages[1]]);
  expect((await engine.json('show', `${id}`))[0].findings).toContainEqual(
    expect.objectContaining({ id: 'think-tags-in-content' }),
  );
});

test('shrink finds the refused part within its budget, with the captured key', async () => {
  const server = await modelServer((body, { headers }) => {
    if (headers.authorization !== 'Bearer k') return { status: 401, json: { error: { message: 'No key' } } };
    const at = JSON.parse(body).messages?.findIndex(({ role }) => role === 'developer');
    return at >= 0
      ? { status: 400, json: { error: { message: `messages[${at}] has an unknown role` } } }
      : chatStream({ content: 'Hi' });
  });
  onTestFinished(server.close);
  const engine = await serve({ upstream: server.url });
  const messages = Array.from({ length: 20 }, (_, at) => ({
    role: at === 13 ? 'developer' : 'user',
    content: 'word '.repeat(200),
  }));
  await post(
    `${engine.proxy}/v1/chat/completions`,
    { model: 'm', temperature: 1, messages },
    { authorization: 'Bearer k' },
  );

  expect(await engine.run('shrink', '1')).toMatchObject({ code: 1, stderr: expect.stringContaining('--budget') });
  expect(server.received).toHaveLength(1);
  const [result] = await engine.json(
    'shrink',
    '1',
    '--budget',
    '30',
    '-o',
    file('small.midstream'),
    '--report',
    file('small.md'),
  );
  const smallest = { model: 'm', messages: [{ role: 'developer' }] };
  expect(result).toMatchObject({
    id: 2,
    request: JSON.stringify(smallest),
    requests: server.received.length - 1,
    exhausted: false,
  });
  expect(JSON.parse(read('small.midstream')).exchanges[0].request.body.json).toEqual(smallest);
  expect(read('small.md')).toContain('messages[0] has an unknown role');

  await engine.stop();
  expect(await engine.run('shrink', '1', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('401: No key'),
  });
  const [short] = await engine.json('shrink', '1', '--budget', '4', '--header', 'Authorization: Bearer k');
  expect(short).toMatchObject({ requests: 4, exhausted: true });
});

test('check expands a star that the shell left, and fails when it matches nothing', async () => {
  const sound = await exported([captureWith()], 'midstream');
  for (const name of ['a.star', 'b (1).star', 'c-star']) writeFileSync(file(name), sound);
  expect(await midstream(['check', file('*.star')])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Checked 2 '),
  });
  expect((await midstream(['check', file('*.none')])).code).toBe(1);
});

test('a bug report has the findings that need the turn before, and none of its secrets', async () => {
  const call = { id: 'call_1', type: 'function', function: { name: 'f', arguments: `{"key":"${KEY}"}` } };
  const server = await modelServer(() =>
    chatStream({ reasoning_content: `I should call f with ${KEY}.` }, { tool_calls: [{ index: 0, ...call }] }),
  );
  const engine = await serve({ upstream: server.url });
  onTestFinished(() => engine.stop());
  const first = [{ role: 'user', content: 'Do it' }];
  const sentBack = { role: 'assistant', tool_calls: [{ ...call, function: { name: 'f', arguments: '{"key":"x"}' } }] };
  for (const messages of [first, [...first, sentBack, { role: 'tool', tool_call_id: 'call_1', content: 'r' }]])
    await post(`${engine.proxy}/v1/chat/completions`, { ...ask(''), messages });
  for (const ids of [['1', '2'], ['2']]) {
    await engine.json('export', ...ids, '--format', 'markdown', '-o', file(`${ids}.md`));
    expect(read(`${ids}.md`)).toMatch(/## Exchange 2.*reasoning-dropped.*exchange 1/s);
    expect(read(`${ids}.md`)).toContain('arguments-altered');
    expect(read(`${ids}.md`)).not.toContain(KEY.slice(0, 12));
  }
});
