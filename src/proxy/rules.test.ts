import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../model/limits';
import { call } from './testing/clients';
import { on, SAMPLE_RULES, startRig, tempFolder, textOf, until } from './testing/rig';
import { startServer } from './testing/servers';

const BODY = '{"seed": 12345678901234567890}';
const MARKED = expect.stringMatching(/^\{"seed": 12345678901234567890,\s*"marked":\s*true\}$/);
const SSE = { 'content-type': 'text/event-stream' };
const say = (word) => `data: {"say":"${word}"}\n\n`;

async function setUp(rules, respond?) {
  const server = await startServer(respond);
  const rig = await startRig({ upstream: server.url, ruleModules: SAMPLE_RULES, rules: on(...rules) });
  const post = (options = {}) => call(`${rig.url}/v1/chat/completions`, { body: BODY, ...options });
  return { server, rig, post, received: () => server.seen.map(({ body }) => String(body)) };
}

describe('a request rule', () => {
  it('changes the next request once it is on, and both versions are recorded', async () => {
    const { rig, post, received } = await setUp([]);
    await post();
    await rig.configure({ rules: on('mark') });
    await post();
    expect(received()).toEqual([BODY, MARKED]);
    const capture = await rig.ended(1);
    expect([textOf(capture.request), textOf(capture.forwarded)]).toEqual([BODY, MARKED]);
    expect(capture).toMatchObject({ delivered: null, changes: [{ rule: 'mark', leg: 'request' }] });
  });

  it('may be on for one route or one run alone', async () => {
    const { rig, server, post, received } = await setUp([]);
    await rig.configure({ routes: [{ name: 'r', url: server.url }], rules: [{ rule: 'mark', upstream: 'r' }] });
    const run = await rig.control.openRun({ session: 1, upstream: null, rules: on('mark'), intercept: [] });
    await post();
    await post({ path: '/@r/v1/chat/completions' });
    await call(`${run.proxy}/v1/chat/completions`, { body: BODY });
    expect(received()).toEqual([BODY, MARKED, MARKED]);
  });

  it('reads a compressed request, which goes on as it came unless it is changed', async () => {
    const { server, post } = await setUp(['mark']);
    const headers = { 'content-encoding': 'gzip' };
    const conforming = gzipSync('{"marked":true}');
    await post({ headers, body: gzipSync(BODY) });
    await post({ headers, body: conforming });
    expect([String(server.seen[0].body), server.seen[0].headers['content-encoding']]).toEqual([MARKED, undefined]);
    expect(server.seen[1]).toMatchObject({ headers, body: conforming });
  });

  it.each([
    ['a damaged encoding', { headers: { 'content-encoding': 'gzip' } }, 'unread'],
    ['an AWS signature', { headers: { authorization: 'AWS4-HMAC-SHA256 Credential=a, Signature=b' } }, 'signed'],
    ['a signed URL', { path: '/v1/chat/completions?X-Amz-Signature=b' }, 'signed'],
  ])('leaves a request with %s alone, and says why', async (_, options, kind) => {
    const { rig, post, received } = await setUp(['mark']);
    await post(options);
    expect(received()).toEqual([BODY]);
    expect(await rig.ended()).toMatchObject({ forwarded: null, changes: [], notes: [{ kind }] });
  });

  it('lets a request past the size limit through whole', async () => {
    const { rig, server, post } = await setUp(['mark']);
    rig.feed.chunk = () => {};
    const body = Buffer.alloc(LIMITS.bodyBytes + 3_000_000, 'abcdefg');
    await post({ body });
    expect(server.seen[0].body.equals(body)).toBe(true);
    expect((await rig.ended()).notes[0].message).toContain('larger than');
  });

  it.each(['broken', 'endless'])('that is %s is noted, while the others and the traffic go on', async (rule) => {
    const { rig, post, received } = await setUp(['mark', rule]);
    expect((await post()).text).toBe('ok');
    expect(received()).toEqual([MARKED]);
    expect((await rig.ended()).notes).toMatchObject([{ kind: 'rule-failed', rule }]);
  });

  it('that hangs is not waited for by an exchange that it does not touch', async () => {
    const folder = tempFolder();
    const [path, began] = [join(folder, 'own.mjs'), join(folder, 'began')];
    const code = `request() { writeFileSync(${JSON.stringify(began)}, ''); for (;;); }`;
    writeFileSync(
      path,
      `import { writeFileSync } from 'node:fs'; export default { id: 'own', apis: ['chat'], ${code} };`,
    );
    const { rig, server, post } = await setUp([]);
    await rig.configure({ ruleModules: [path], rules: on('own') });
    const touched = post();
    await until(() => existsSync(began));
    await post({ path: '/v1/messages' });
    await touched;
    expect(server.seen.map(({ url }) => url)).toEqual(['/v1/messages', '/v1/chat/completions']);
  });

  it('gets earlier replies from the recorder, and goes on without when that stalls or is down', async () => {
    const { rig, post, received } = await setUp(['echo-recall']);
    const answers = [
      async ({ headers }) => ({ replies: [], toolOrder: headers.find(([name]) => name === 'x-api-key') }),
      () => new Promise(() => {}),
      () => Promise.reject(new Error('down')),
    ];
    for (const recall of answers) {
      rig.link.recall = recall;
      await post({ headers: { 'x-api-key': 'hush' } });
    }
    expect(received().map((body) => JSON.parse(body).order)).toEqual([['x-api-key', 'REDACTED'], [], []]);
    await rig.ended(2);
    expect(rig.feed.captures.map(({ notes }) => notes[0]?.kind)).toEqual([undefined, 'recall-missed', 'recall-missed']);
  });

  it('from a module is reloaded with the settings', async () => {
    const path = join(tempFolder(), 'own.mjs');
    const { rig, post, received } = await setUp([]);
    for (const seed of [1, 2]) {
      writeFileSync(path, `export default ({ set }) => ({ id: 'own', request: () => [set(['seed'], ${seed})] });`);
      await rig.configure({ ruleModules: [path], rules: on('own') });
      await post();
    }
    expect(received()).toEqual(['{"seed": 1}', '{"seed": 2}']);
  });
});

describe('a reply rule', () => {
  it('edits a stream live, outlasts its switch, and the whole of what was delivered is recorded', async () => {
    let got = '';
    const { rig, server, post } = await setUp(['shout'], (response) => response.writeHead(200, SSE).write(say('hi')));
    const answer = post({ onData: (chunk) => (got += chunk) });
    await until(() => got === say('hi'));
    expect(rig.feed.captures[0].delivered).toBeNull();
    await rig.configure({ rules: [] });
    server.replies[0].end(say('psst'));

    expect((await answer).text).toBe(say('hi') + say('PSST!'));
    const capture = await rig.ended();
    expect([textOf(capture.response), textOf(capture.delivered)]).toEqual([say('hi') + say('psst'), got]);
    expect(capture.changes).toMatchObject([{ rule: 'shout', leg: 'reply' }]);
  });

  it('records no second side for a stream that it leaves alone', async () => {
    const { rig, post } = await setUp(['shout'], (response) => response.writeHead(200, SSE).end(say('hi')));
    expect((await post()).text).toBe(say('hi'));
    expect(await rig.ended()).toMatchObject({ delivered: null, changes: [] });
  });

  it('edits a compressed stream, on a signed request too', async () => {
    const { post } = await setUp(['mark', 'shout'], (response) =>
      response.writeHead(200, { ...SSE, 'content-encoding': 'br' }).end(brotliCompressSync(say('psst'))),
    );
    const answer = await post({ headers: { authorization: 'AWS4-HMAC-SHA256 Signature=b' } });
    expect([answer.text, answer.headers['content-encoding']]).toEqual([say('PSST!'), undefined]);
  });

  it('lets a compressed stream go on past the limit on decompressed size', async () => {
    const comment = gzipSync(`:${'x'.repeat(2 ** 20 - 3)}\n\n`);
    const count = LIMITS.decompressedBytes / 2 ** 20 + 1;
    const server = await startServer((response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' });
      for (let sent = 0; sent < count; sent++) response.write(comment);
      response.end();
    });
    const rig = await startRig({ upstream: server.url, rules: on('rename-reply-reasoning') });
    const { complete, body } = await call(`${rig.url}/v1/chat/completions`, { body: '{"messages":[]}' });
    expect([complete, body.length]).toEqual([true, count * 2 ** 20]);
  });

  it('that only reads whole replies leaves a stream compressed', async () => {
    const headers = { ...SSE, 'content-encoding': 'gzip' };
    const body = gzipSync(say('psst'));
    const { post } = await setUp(['whole-only'], (response) => response.writeHead(200, headers).end(body));
    expect(await post()).toMatchObject({ body, headers });
  });

  it('gives an edited whole reply its new length, and passes an untouched or unreadable one as it came', async () => {
    const bodies = [gzipSync('{"say":"psst"}'), gzipSync('{"say":"hi"}'), Buffer.from('not gzip')];
    const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
    const queue = [...bodies];
    const { rig, post } = await setUp(['shout'], (response) => response.writeHead(200, headers).end(queue.shift()));
    expect(await post()).toMatchObject({ text: '{"say":"PSST!"}', headers: { 'content-length': '15' } });
    expect(await post()).toMatchObject({ body: bodies[1], headers });
    expect(await post()).toMatchObject({ body: bodies[2], headers, complete: true });
    expect((await rig.ended(2)).notes).toMatchObject([{ kind: 'unread' }]);
  });
});
