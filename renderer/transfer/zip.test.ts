import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { zip } from './zip';

const UNZIP = `import io, json, sys, zipfile
archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps([[name, archive.read(name).hex()] for name in archive.namelist()]))`;

test.skipIf(spawnSync('python3', ['--version']).error)('Python reads the archive, and its checksums hold', async () => {
  const files = [
    { name: 'réponse.sse', bytes: Uint8Array.from({ length: 70_000 }, (_, at) => at * 7) },
    { name: 'empty', bytes: new Uint8Array() },
    { name: 'last.json', bytes: new TextEncoder().encode('{}') },
  ];
  const { stdout } = spawnSync('python3', ['-c', UNZIP], { input: Buffer.from(await zip(files).arrayBuffer()) });
  expect(JSON.parse(stdout)).toEqual(files.map(({ name, bytes }) => [name, Buffer.from(bytes).toString('hex')]));
});
