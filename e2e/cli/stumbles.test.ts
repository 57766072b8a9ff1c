import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { BIN, commandsIn, midstream, scratch } from '../support/midstream';

const SAMPLE = 'src/fixtures/samples/version-1.midstream';
const cli = commandsIn();
const folder = scratch();
beforeAll(() => cli.json('import', SAMPLE));

it.each([
  [['list', '--model', 'absent'], 0, 'No exchange matches.'],
  [['list', '--finding', 'eror'], 0, 'Did you mean error?'],
  [['list', '--status', '4x'], 2, 'a class such as 4xx'],
  [['rules', 'show', 'split-think'], 2, 'Did you mean split-think-tags?'],
  [['export', '-o', join(folder, 'a b', 'c.har')], 0, 'add --format har'],
  [['export', '-o', join(SAMPLE, 'a')], 1, 'cannot be written'],
  [['export', '-o', ''], 2, 'It must be a path.'],
  [['export', '-o', '-', '--redact', '('], 2, 'Invalid regular expression'],
  [['rules', 'export', folder], 1, 'cannot be written'],
  [['replay', SAMPLE, '--stall-ms', '5'], 2, 'needs --stall-after'],
  [['decode', SAMPLE], 1, 'Use `midstream import`'],
])('case %# exits as the cause calls for', async (args, code, says) => {
  expect(await cli.run(...args)).toMatchObject({ code, stderr: expect.stringContaining(says) });
});

it.runIf(existsSync('/proc/self'))('gives up on a folder that takes no entries', async () => {
  expect(await cli.run('export', '-o', '/proc/no/such')).toMatchObject({ code: 1 });
  expect(await midstream(['list', '--data-dir', '/proc/no/such'])).toMatchObject({ code: 1 });
});

it('does not take an empty --data-dir for the current folder', async () => {
  expect(await midstream(['list', '--data-dir', ''], { cwd: folder })).toMatchObject({ code: 2 });
});

it("shows a rule's options", async () => {
  const { stdout } = await cli.run('rules', 'show', 'rename-reply-reasoning');
  expect(stdout).toMatch(/^ {2}to .*One of reasoning_content, reasoning, reasoning_details\./m);
});

it('says once that a server never answered, and does not shrink that', async () => {
  const own = commandsIn();
  const file = join(folder, 'unanswered.midstream');
  const request = { method: 'POST', url: 'http://127.0.0.1:9/v1/messages', headers: [], body: { json: {} } };
  const exchange = { startedAt: '2026-03-04 05:06:07Z', outcome: 'upstream-failed', failure: 'Nobody home.', request };
  writeFileSync(file, JSON.stringify({ format: 'midstream-fixture', version: 1, exchanges: [exchange] }));
  await own.json('import', file);
  expect((await own.run('show', '1')).stdout.match(/Nobody home/g)).toHaveLength(1);
  expect((await own.run('shrink', '1', '--yes')).stderr).toContain('never answered');
});

it('has a help command', async () => {
  expect(await midstream(['help', 'list'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--search') });
});

it('fails a check whose output nobody reads', async () => {
  const child = spawn(process.execPath, [BIN, 'check', SAMPLE, SAMPLE], { stdio: ['ignore', 'pipe', 'ignore'] });
  child.stdout.destroy();
  expect(await once(child, 'close')).toEqual([1, null]);
});
