import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { BIN, commandsIn, midstream, scratch } from '../support/midstream';

const SAMPLE = 'src/fixtures/samples/version-1.midstream';
const cli = commandsIn();
const folder = scratch();
beforeAll(() => cli.json('import', SAMPLE));

it.each([
  [['list', '--model', 'absent'], 0, 'No exchange matches.'],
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

it('has a help command', async () => {
  expect(await midstream(['help', 'list'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--search') });
});

it('fails a check whose output nobody reads', async () => {
  const child = spawn(process.execPath, [BIN, 'check', SAMPLE, SAMPLE], { stdio: ['ignore', 'pipe', 'ignore'] });
  child.stdout.destroy();
  expect(await once(child, 'close')).toEqual([1, null]);
});
