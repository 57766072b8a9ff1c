import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { manualCommand } from './recipes';

const ca = "/Users/o'neil/Application Support/$midstream/ca.pem";

test.skipIf(process.platform === 'win32')('a path survives the shell, whatever is in it', () => {
  const command = manualCommand('claude', 'posix', 'http://127.0.0.1:4747/', ca).replace(
    /claude$/,
    'printenv NODE_EXTRA_CA_CERTS',
  );
  expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(`${ca}\n`);
});

test('PowerShell gets its own quoting', () => {
  expect(manualCommand('codex', 'powershell', 'http://127.0.0.1:4747', ca)).toContain(
    "$env:CODEX_CA_CERTIFICATE = '/Users/o''neil/Application Support/$midstream/ca.pem'",
  );
});
