// Takes three translators through the course, with a client that speaks Messages and a server that speaks Chat.
// It prints their figures as JSON. The peers call out by themselves, so it refuses to run where they could.
import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { MESSAGES } from '../support/apis.mjs';
import { runCourse } from '../support/course.mjs';
import { startWithPage } from '../support/midstream.mjs';
import { installed } from '../support/peers.mjs';
import { untilListening, unusedPort } from '../support/ports.mjs';
import { launch, scratch, startProgram } from '../support/processes.mjs';
import { inRounds } from '../support/stats.mjs';

/** Each gets an empty environment, and a home that holds only its settings. */
async function startPeer(describe) {
  const [port, home] = [await unusedPort(), scratch()];
  const { folder, settings, command } = describe(port);
  mkdirSync(join(home, folder));
  writeFileSync(join(home, folder, 'config.json'), JSON.stringify(settings));
  const program = launch(command[0], command.slice(1), { env: { HOME: home }, cwd: home, stdio: 'ignore' });
  await untilListening(port);
  return { ...program, url: `http://127.0.0.1:${port}` };
}

function opencodex(upstream, port) {
  const local = {
    adapter: 'openai-chat',
    baseUrl: `${upstream}/v1`,
    apiKey: 'dummy',
    allowPrivateNetwork: true,
    liveModels: false,
    models: ['bench'],
  };
  const bun = installed(`@oven/bun-linux-${process.arch === 'arm64' ? 'aarch64' : 'x64'}/bin/bun`);
  return {
    folder: '.opencodex',
    settings: { port, defaultProvider: 'local', providers: { local } },
    command: [bun, installed('@bitkyc08/opencodex/src/cli/index.ts'), 'start', '--port', port],
  };
}

function router(upstream, port) {
  const local = {
    name: 'local',
    api_base_url: `${upstream}/v1/chat/completions`,
    api_key: 'dummy',
    models: ['bench'],
    transformer: { use: ['reasoning'] },
  };
  return {
    folder: '.claude-code-router',
    settings: { HOST: '127.0.0.1', PORT: port, LOG: false, Providers: [local], Router: { default: 'local,bench' } },
    command: [process.execPath, installed('.bin/ccr'), 'start'],
  };
}

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) throw new Error('This needs a network of its own.');
const { url } = await startProgram('model-server');
const translators = {
  Midstream: () => startWithPage(url, { flags: ['--upstream-api', 'chat'] }),
  opencodex: () => startPeer((port) => opencodex(url, port)),
  'claude-code-router': () => startPeer((port) => router(url, port)),
};

/** A peer that dies during the course starts it again. Midstream gets no second try. */
async function measure(name, triesLeft = name === 'Midstream' ? 0 : 2) {
  try {
    return await runCourse(name, await translators[name](), MESSAGES);
  } catch (error) {
    if (triesLeft === 0) throw error;
    console.error(`${name} failed, and starts this round again: ${error.message}`);
    return measure(name, triesLeft - 1);
  }
}

console.log(JSON.stringify(await inRounds(Number(process.argv[2]), Object.keys(translators), measure)));
process.exit(0);
