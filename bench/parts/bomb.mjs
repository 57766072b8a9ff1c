import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip, gzipSync } from 'node:zlib';
import { startWithPage } from '../support/midstream.mjs';
import { peakMemoryMb } from '../support/processes.mjs';
import { atMost, printFigures } from '../support/report.mjs';
import { inRounds } from '../support/stats.mjs';

const UNPACKED_BYTES = 500e6;
/** Just short of where Midstream stops unpacking such a body. */
const JUST_READ_BYTES = 8.3e6;
const DELTA = 'data: {"choices":[{"index":0,"delta":{"content":"';

function bombOf(opening, nextPiece) {
  function* pieces() {
    yield opening;
    for (let size = 0; size < UNPACKED_BYTES; ) {
      const piece = nextPiece();
      size += piece.length;
      yield piece;
    }
  }
  return buffer(Readable.from(pieces()).pipe(createGzip()));
}

const letters = (count) => 'a'.repeat(count);
const looseEvent = () => `${DELTA}${randomBytes(25).toString('hex')}${letters(3000)}"}}]}\n\n`;

const REPLIES = {
  'One endless event': () => bombOf(DELTA, () => letters(1e6)),
  'Events that pack less well': () => bombOf('', () => Array.from({ length: 300 }, looseEvent).join('')),
  'The smallest events, within the limit': () => gzipSync('data:{}\n\n'.repeat(JUST_READ_BYTES / 9)),
};

const packed = (type) => ({ 'content-type': type, 'content-encoding': 'gzip' });

/** A request and a reply that each unpack to 500 MB. The page then asks for the exchange. */
export async function bomb({ rounds }) {
  const asked = await bombOf('{"model":"bench","messages":[{"role":"user","content":"', () => letters(1e6));

  async function measure(kind) {
    const answered = await REPLIES[kind]();
    const server = createServer((incoming, response) => {
      incoming.resume().on('end', () => response.writeHead(200, packed('text/event-stream')).end(answered));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const engine = await startWithPage(`http://127.0.0.1:${server.address().port}`);
    const options = { method: 'POST', headers: packed('application/json'), agent: false };
    const [response] = await once(request(`${engine.url}/v1/chat/completions`, options).end(asked), 'response');
    if (!answered.equals(await buffer(response))) throw new Error('The reply did not pass unchanged.');
    await engine.call('getExchange', { id: 1 });
    const memory = peakMemoryMb(engine.pid);
    await engine.stop();
    server.close();
    return { memory };
  }
  const figures = await inRounds(rounds, Object.keys(REPLIES), measure);
  printFigures({ memory: 'Peak memory (MB)' }, figures);
  const most = Math.max(...Object.values(figures).map(({ memory }) => memory));
  return [atMost(300, 'Peak memory with a decompression bomb (MB)', most)];
}
