import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { Client } from '../support/client.mjs';
import { requestOf, writer } from '../support/conversation.mjs';
import { startMidstream } from '../support/midstream.mjs';
import { together } from '../support/stats.mjs';

const RECORDED = 1000;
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

/** Adds copies of the recorded rows under new ids, since recording 100,000 exchanges would take minutes. */
function multiply(dataDir, times) {
  const db = new DatabaseSync(join(dataDir, 'captures.db'));
  const { segments } = db.prepare('SELECT max(id) AS segments FROM segments').get();
  db.exec('BEGIN');
  for (let copy = 1; copy < times; copy++) {
    const [shift, segmentShift] = [copy * RECORDED, copy * segments];
    db.exec(`
      INSERT INTO exchanges SELECT id + ${shift}, session, stored_at, resend_of, open FROM exchanges WHERE id <= ${RECORDED};
      INSERT INTO segments SELECT id + ${segmentShift}, exchange + ${shift}, outline, bytes FROM segments WHERE id <= ${segments};
      INSERT INTO bodies SELECT segment + ${segmentShift}, side, piece FROM bodies WHERE segment <= ${segments};
      INSERT INTO labelled SELECT label, exchange + ${shift} FROM labelled WHERE exchange <= ${RECORDED};
      INSERT INTO summaries SELECT exchange + ${shift}, derivation, conversation + ${shift},
        json_set(summary, '$.id', exchange + ${shift}, '$.conversation', conversation + ${shift})
        FROM summaries WHERE exchange <= ${RECORDED};
      INSERT INTO threads SELECT exchange + ${shift}, session, conversation + ${shift}, parent + ${shift}, relation, basis,
        session_key, setup, has_tools, new_tools, context, history, after, state, reply_id, reply_print
        FROM threads WHERE exchange <= ${RECORDED};
      INSERT INTO thread_replies SELECT exchange + ${shift}, reply FROM thread_replies WHERE exchange <= ${RECORDED};
      INSERT INTO words (rowid, text) SELECT exchange + ${shift},
        replace(summary ->> 'asked', '${RARE_WORD}', '') || ' ' || (summary ->> 'answered')
        FROM summaries WHERE exchange <= ${RECORDED}`);
  }
  db.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  db.close();
}

/** A data folder with that many exchanges, in conversations of ten turns. */
export async function storeOf(exchanges, server) {
  const engine = await startMidstream(server.url);
  const client = new Client(engine.url);
  for (let first = 0; first < RECORDED / TURNS; first += AGENTS) {
    await together(AGENTS, (agent) => converse(client, first + agent));
  }
  client.close();
  await engine.stop();
  multiply(engine.dataDir, exchanges / RECORDED);
  return engine.dataDir;
}
