import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { ChunkWriter } from './chunk-writer';

it('frames the chunks of one tick in one write, and asks for a pause while the socket is behind', async () => {
  const writes = [];
  const writer = new ChunkWriter(new Writable({ highWaterMark: 8, write: (bytes) => writes.push(String(bytes)) }));
  const long = 'x'.repeat(26);
  expect(['a', '', long].map((text) => writer.write(Buffer.from(text)))).toEqual([true, true, true]);
  await setImmediate();
  expect(writes).toEqual([`1\r\na\r\n1a\r\n${long}\r\n`]);
  expect(writer.write(Buffer.from('b'))).toBe(false);
});
