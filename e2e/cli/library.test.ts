import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ask, bedrockCapture, captureWith, chatEvents, exported } from '../../src/fixtures/testing/captures';
import { scratch } from '../support/midstream';

/** A user's project, with the built package and Vitest installed. */
const project = scratch();
mkdirSync(join(project, 'node_modules'));
symlinkSync(resolve('.'), join(project, 'node_modules/midstream'), 'junction');
symlinkSync(resolve('node_modules/vitest'), join(project, 'node_modules/vitest'), 'junction');

function node(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: project,
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1' },
  });
  return { status, output: stdout + stderr };
}

test('the library works from import and from require, and loads nothing heavy', () => {
  writeFileSync(
    join(project, 'use.mjs'),
    `import { createRequire } from 'node:module';
    import { applyRules, decodeStream, defineRule, readFixture, set, startReplay } from 'midstream';
    const require = createRequire(import.meta.url);
    const heavy = Object.keys(require.cache).filter((path) => /node_modules.(electron|react|@photostructure)/.test(path));
    console.log(require('midstream').defineRule === defineRule, typeof startReplay, heavy.length);`,
  );
  expect(node('use.mjs')).toEqual({ status: 0, output: 'true function 0\n' });
});

test('an exported Vitest test passes, and fails once the reply differs', { timeout: 180_000 }, async () => {
  const cut = captureWith({ reply: chatEvents('half').slice(0, 1) }, { outcome: 'upstream-failed' });
  const refused = captureWith({ status: 400, reply: ['{"error":{"message":"No"}}'], replyHeaders: [] });
  const directive = captureWith({
    request: ask(`// @vitest-${'environment'} absent`),
    reply: chatEvents('left', 'over'),
  });
  const empty = captureWith({ status: 500, reply: [], replyHeaders: [] });
  const aborted = { ...cut, outcome: 'client-aborted' as const };
  const source = await exported([directive, bedrockCapture('a'), cut, refused, empty, aborted], 'vitest');
  writeFileSync(join(project, 'same.test.mjs'), source);
  writeFileSync(join(project, 'changed.test.mjs'), source.replace('"leftover"', '"rightover"'));
  const { output } = node('node_modules/vitest/vitest.mjs', 'run', '--maxWorkers', '1');
  expect(output).toMatch(/FAIL +changed.test.mjs > exchange 1/);
  expect(output).toMatch(/1 failed \| 11 passed/);
});
