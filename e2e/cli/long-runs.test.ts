import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, scratch } from '../support/midstream';

// V8 stops optimising patterns in a process that has compiled many. Even `X+` then takes stack with each character.
test('megabytes of base64 are imported and exported, with patterns that V8 has not optimised', async () => {
  const dir = scratch();
  const run = (...args) =>
    promisify(execFile)(process.execPath, ['--no-regexp-optimization', BIN, ...args, '--data-dir', dir], {
      maxBuffer: 2 ** 28,
    });
  const data = 'Zq8vK3mN'.repeat(1_000_000);
  const content = [
    { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } },
    { type: 'text', text: `100% ${data}` },
    { type: 'text', text: `password: 7${data}` },
  ];
  const json = { model: 'm', max_tokens: 9, messages: [{ role: 'user', content }] };
  const exchanges = [{ request: { method: 'POST', url: 'http://localhost/v1/messages', headers: [], body: { json } } }];
  const file = join(dir, 'large.midstream');
  writeFileSync(file, JSON.stringify({ format: 'midstream-fixture', version: 2, exchanges }));

  expect((await run('import', file)).stderr).toBe('');
  const [document, prose, named] = JSON.parse((await run('export', '-o', '-')).stdout).exchanges[0].request.body.json
    .messages[0].content;
  expect([document.source.data === data, prose.text === `100% ${data}`]).toEqual([true, true]);
  expect(named.text.slice(0, 40)).toBe('password: REDACTED_PASSWORD_1');
});
