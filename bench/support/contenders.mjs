import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { startMidstream } from './midstream.mjs';
import { MITMDUMP, PEERS } from './peers.mjs';
import { launch, scratch, startProgram } from './processes.mjs';

const START_PATIENCE_MS = 30_000;

async function unusedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function untilListening(port) {
  for (const deadline = Date.now() + START_PATIENCE_MS; ; await sleep(50)) {
    const socket = connect(port, '127.0.0.1');
    try {
      await once(socket, 'connect');
      return socket.destroy();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** It streams every body, and keeps it too. */
async function startMitmproxy(upstream) {
  const [port, dataDir] = [await unusedPort(), scratch()];
  const options = {
    listen_host: '127.0.0.1',
    listen_port: port,
    mode: `reverse:${upstream}`,
    confdir: scratch(),
    stream_large_bodies: 1,
    store_streamed_bodies: true,
    save_stream_file: join(dataDir, 'flows'),
  };
  const flags = Object.entries(options).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  const program = launch(MITMDUMP, ['--quiet', ...flags]);
  await untilListening(port);
  return { ...program, url: `http://127.0.0.1:${port}`, dataDir };
}

/** While a page listens, the engine decodes each exchange at once, and not at the next lull. */
async function startWatched(upstream) {
  const engine = await startMidstream(upstream);
  const { origin, search } = new URL(engine.ui);
  await once(new WebSocket(`${origin}/api/live${search}`, { origin }), 'open');
  return engine;
}

/** Each takes the server's URL, and gives `{url, stop}`, with `pid` and `dataDir` where it has them. */
export const CONTENDERS = {
  direct: async (upstream) => ({ url: upstream, stop() {} }),
  pipe: (upstream) => startProgram('pipe', upstream),
  'bare undici': (upstream) => startProgram('bare-undici', upstream),
  mockttp: (upstream) => startProgram('mockttp', upstream, PEERS),
  mitmproxy: startMitmproxy,
  Midstream: startMidstream,
  'Midstream, page open': startWatched,
};
