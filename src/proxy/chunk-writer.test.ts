import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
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

it('gathers a flood for a millisecond, and writes at once again when it has ebbed', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const writes = [];
  const writer = new ChunkWriter({ writable: true, write: (bytes) => writes.push(String(bytes)) });
  const writesFor = (count, pauseMs) => {
    for (let sent = 0; sent < count; sent++) {
      writer.write(Buffer.from('a'));
      writer.hurry();
      vi.advanceTimersByTime(pauseMs);
    }
    vi.advanceTimersByTime(1);
    expect(writes.join('')).toBe('1\r\na\r\n'.repeat(count));
    return writes.splice(0).length;
  };
  expect(writesFor(200, 0.5)).toBe(200);
  expect(writesFor(2000, 0.1)).toBeLessThan(400);
  writesFor(4, 10);
  writer.write(Buffer.from('b'));
  writer.hurry();
  expect(writes).toEqual(['1\r\nb\r\n']);
});
