import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { activate } from '../faults/rules';
import { startRewrite } from '../pipeline/rewrite';
import { tempFolder, until } from '../proxy/testing/rig';
import { loadModule } from './module';
import { onStrayError } from './thread/module-thread';

const HEAD = { method: 'POST', url: 'http://server.test/v1/chat/completions', headers: [] };

async function load(source) {
  const path = join(tempFolder(), 'own.mjs');
  writeFileSync(path, source);
  return loadModule(path);
}

function run(rules, body = '{}', choices = rules.map(({ id }) => ({ rule: id }))) {
  const rewrite = startRewrite(activate(choices, rules), HEAD);
  const sent = String(Buffer.from(rewrite.request(Buffer.from(body))?.body ?? body));
  return { sent, failures: rewrite.log.notes.map(({ message }) => message), rewrite };
}

it('keeps the very bytes of what a rule copies or moves', async () => {
  const { rules } = await load(`export default ({ set, copy, quote }) => ({ id: 'own',
    request: ({ body }) => [set(['b'], [body.a, { n: copy(['a', 'n']) }, quote(['a'])])] });`);
  expect(run(rules, '{"a":{"n": 9007199254740993},"b":0}').sent).toBe(
    '{"a":{"n": 9007199254740993},"b":[{"n": 9007199254740993},{"n":9007199254740993},"{\\"n\\": 9007199254740993}"]}',
  );
});

it("fills in and checks a rule's options, and asks the rule whether they are safe", async () => {
  const { rules } = await load(`export default ({ set, z }) => ({ id: 'own',
    options: z.object({ word: z.string().default('hi').transform((word) => word + '!') }),
    safety: ({ word }) => (word === 'hi!' ? 'safe' : 'lossy'),
    request: (_, { word }) => [set(['say'], word)] });`);
  expect(JSON.parse(run(rules).sent)).toEqual({ say: 'hi!' });
  expect([rules[0].safety({}), rules[0].safety({ word: 'no' })]).toEqual(['safe', 'lossy']);
  expect(() => run(rules, '{}', [{ rule: 'own', options: { word: 1 } }])).toThrow('word');
  expect(() => run(rules, '{}', [{ rule: 'own', options: { ward: 'x' } }])).toThrow('Did you mean word?');
});

it.each([
  ['loops', 'for (;;);'],
  ['loops after an await', 'return (async () => { await null; for (;;); })();'],
  ['waits for a program', `execFileSync(process.execPath, ['-e', 'setTimeout(() => {}, 1e6)']);`],
  ['ends its thread', 'process.reallyExit(1);'],
])('skips a rule that %s, and goes on with the others of its module', async (_, code) => {
  const { rules } = await load(`import { execFileSync } from 'node:child_process';
    export default ({ set }) => [{ id: 'bad', request() { ${code} } }, { id: 'good', request: () => [set(['ok'], 1)] }];`);
  for (const { sent, failures } of [run(rules), run(rules)]) {
    expect([JSON.parse(sent), failures]).toEqual([{ ok: 1 }, [expect.stringMatching(/bad .* did not return/)]]);
  }
});

it('gives the client the events that a rule was holding when it hung', async () => {
  const { rules } = await load(`export default { id: 'own',
    reply: () => ({ event({ data }) { while (data === '2'); return []; } }) };`);
  const pipe = run(rules).rewrite.reply({ status: 200, headers: [['content-type', 'text/event-stream']] });
  const stream = 'data: 1\n\ndata: 2\n\ndata: 3\n\n';
  expect(String(Buffer.concat([...pipe.push(Buffer.from(stream)), ...pipe.end(true)]))).toBe(stream);
});

it.each([
  ['\nnull.x;', /^Line 2: /],
  ['await new Promise(() => {});', /waited for nothing/],
  ['export default 5;', /must be a rule/],
])('says why %j does not load', async (source, reason) => {
  expect(await load(source)).toMatchObject({ rules: [], error: expect.stringMatching(reason) });
});

it('tells of an error outside a call, and goes on', async () => {
  const told = [];
  onStrayError((message) => told.push(message));
  const { rules } = await load(
    `export default { id: 'own', request() { Promise.reject(new Error('no log')); return []; } };`,
  );
  run(rules);
  expect(await until(() => told[0])).toContain('no log');
  expect(run(rules).failures).toEqual([]);
});
