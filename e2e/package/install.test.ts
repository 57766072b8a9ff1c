// Installs the package as a stranger would, outside the checkout, and does the main job from there.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { installPrograms, program } from '../real/support/programs.mjs';
import { readyLine, scratch } from '../support/midstream';
import { chatStream, modelServer } from '../support/model-server';

let packed;
beforeAll(() => {
  installPrograms(['node24', 'actionlint']);
  const folder = scratch();
  const output = execFileSync('npm', ['pack', '--json', '--silent', '--pack-destination', folder], {
    encoding: 'utf8',
  });
  const [{ filename, files }] = JSON.parse(output.slice(output.indexOf('[\n')));
  packed = { tarball: join(folder, filename), paths: files.map(({ path }) => path) };
}, 600_000);

it('holds only what it needs', () => {
  const needed =
    /^(out\/(main\/(.*\.js|licenses\.md)|renderer\/(whole\/)?[^/]+|types\/.*\.d\.ts)|assets\/icon\.png|docs\/fixture\.schema\.json|package\.json|README\.md|LICENSE)$/;
  expect(packed.paths.filter((path) => !needed.test(path))).toEqual([]);
  expect(packed.paths).toEqual(
    expect.arrayContaining([
      'out/main/cli.js',
      'out/renderer/page.js',
      'out/renderer/whole/page.js',
      'out/types/index.d.ts',
    ]),
  );
});

it('has workflows that pass actionlint', () => {
  expect(
    execFileSync(program('actionlint'), ['.github/workflows/release.yml', '.github/workflows/test.yml'], {
      encoding: 'utf8',
    }),
  ).toBe('');
});

const CONSUMER = `import { startReplay, decodeStream } from 'midstream';
const replay = await startReplay('capture.midstream');
const reply = await fetch(replay.url + '/v1/chat/completions', { method: 'POST', body: process.argv[2] });
console.log(decodeStream(new Uint8Array(await reply.arrayBuffer())).blocks.map(({ kind }) => kind).join());
await replay.close();`;

// An install mostly waits for the network and the disk.
describe.concurrent.each([
  ['the tarball', 'this Node', () => packed.tarball, process.execPath],
  ['the tarball', 'Node 24', () => packed.tarball, program('node24')],
  ['a git URL', 'this Node', () => `git+${pathToFileURL(resolve('.'))}`, process.execPath],
  ['a git URL', 'Node 24', () => `git+${pathToFileURL(resolve('.'))}`, program('node24')],
])('from %s on %s', (_, __, source, node) => {
  it('installs with no compiler, captures, repairs, exports and replays', async () => {
    const cwd = scratch();
    const inherited = Object.entries(process.env).filter(
      ([name]) =>
        !/^npm_(package|lifecycle|config_local|execpath|node_exec)|^(NODE|DISPLAY|WAYLAND_DISPLAY|MIDSTREAM_ELECTRON)$/.test(
          name,
        ),
    );
    const own = {
      PATH: dirname(node) + delimiter + process.env.PATH,
      CC: 'false',
      CXX: 'false',
      BROWSER: 'none',
      MIDSTREAM_DATA_DIR: join(cwd, 'data'),
    };
    const env = { ...Object.fromEntries(inherited), ...own };
    const run = async (command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;
    const bin = join(cwd, 'node_modules', '.bin', 'midstream');
    writeFileSync(join(cwd, 'package.json'), '{}');
    await run('npm', 'install', source());
    if (node === program('node24'))
      expect(existsSync(join(cwd, 'node_modules', 'electron', 'package.json'))).toBe(true);

    const server = await modelServer(() => chatStream({ content: '<think>plan</think>hello' }));
    const body = JSON.stringify({ model: 'm', stream: true, messages: [{ role: 'user', content: 'hi' }] });
    const client = `fetch('${server.url}/v1/chat/completions', { method: 'POST', body: process.argv[1] }).then((r) => r.text()).then(console.log)`;
    for (const [command, expected] of [
      [[], '<think>'],
      [['serve'], '"reasoning_content":"plan"'],
    ]) {
      const app = spawn(bin, [...command, '--port', '0', '--json'], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
      const { ui } = await readyLine(app);
      expect(await (await fetch(ui)).text()).toContain('page.js');
      expect(await run(bin, 'run', '--', 'node', '-e', client, body)).toContain(expected);
      await run(bin, 'fix', '1');
      app.kill();
      expect(await once(app, 'exit')).toEqual([0, null]);
    }

    await run(bin, 'export', '2', '-o', 'capture.midstream');
    expect(readFileSync(join(cwd, 'capture.midstream'), 'utf8')).toContain('split-think-tags');
    writeFileSync(join(cwd, 'consumer.mts'), CONSUMER);
    writeFileSync(join(cwd, 'consumer.mjs'), CONSUMER);
    expect(await run('node', 'consumer.mjs', body)).toMatch(/text\n$/);
    const types = ['--types', 'node', '--typeRoots', resolve('node_modules/@types')];
    await run(
      'node',
      resolve('node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      ...types,
      'consumer.mts',
    );
  });
});
