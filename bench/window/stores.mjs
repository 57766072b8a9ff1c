import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../support/client.mjs';
import { requestOf, writer } from '../support/conversation.mjs';
import { startMidstream } from '../support/midstream.mjs';
import { PEERS } from '../support/peers.mjs';
import { together } from '../support/stats.mjs';

const AGENTS = 10;
const TURNS = 10;

/** Every request has this word, and only the first has the other. */
export const COMMON_WORD = 'continue';
export const RARE_WORD = 'quetzal';

async function converse(client, number) {
  const write = writer(number);
  const messages = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const rare = number === 0 && turn === 0 ? RARE_WORD : '';
    messages.push({ role: 'user', content: `${COMMON_WORD} ${number} ${rare} ${write(200)}` });
    await client.chat({ events: 2, padding: 60, plain: true }, requestOf(messages));
    messages.push({ role: 'assistant', content: write(120) });
  }
}

async function fill(dataDir, exchanges, server) {
  const engine = await startMidstream(server.url, { dataDir });
  const client = new Client(engine.url);
  for (let first = 0; first < exchanges / TURNS; first += AGENTS) {
    await together(AGENTS, (agent) => converse(client, first + agent));
    await engine.call('listSessions');
  }
  client.close();
  await engine.stop();
}

/** A data folder with that many exchanges, recorded through the proxy. It is kept until the schema changes. */
export async function storeOf(exchanges, server) {
  const schema = readFileSync(new URL('../../src/store/schema.ts', import.meta.url));
  const dataDir = join(PEERS, `store-${exchanges}-${createHash('sha256').update(schema).digest('hex').slice(0, 8)}`);
  if (!existsSync(dataDir)) {
    console.error(`Recording ${exchanges} exchanges in ${dataDir}`);
    rmSync(`${dataDir}.part`, { recursive: true, force: true });
    await fill(`${dataDir}.part`, exchanges, server);
    renameSync(`${dataDir}.part`, dataDir);
  }
  return dataDir;
}
