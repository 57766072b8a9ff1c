import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendSegment, createExchange, finishExchange, loadCapture, openExchangeIds } from './exchanges';
import { usedBytes } from './retention';
import { addCapture, plainCapture, prose, testStore } from './testing/store';

const time = fc.double({ min: 0, max: 1e7, noNaN: true });
const bytes = fc.uint8Array({ maxLength: 300 }).map((array) => Buffer.from(array));
const headers = fc.array(fc.tuple(fc.string(), fc.string({ unit: 'binary' })));
const body = fc
  .record({
    parts: fc.array(fc.tuple(bytes, time)),
    gaps: fc.array(fc.record({ offset: fc.nat(), size: fc.nat() })),
  })
  .map(({ parts, gaps }) => ({
    bytes: Buffer.concat(parts.map(([part]) => part)),
    chunks: parts.map(([part, at]) => ({ size: part.length, at })),
    gaps,
  }));
const request = fc.record({ method: fc.string(), url: fc.string(), headers, body });
const response = fc.record({ status: fc.nat(599), statusText: fc.string(), headers, at: time, body });
const message = fc.record({ from: fc.constantFrom('client', 'server'), binary: fc.boolean(), bytes, at: time });

const countOf = (db, table) => db.column(`SELECT count(*) FROM ${table}`)[0];

test('a capture comes back exactly, with its chunks, times, gaps and messages', () => {
  const { db, session } = testStore();
  const sides = {
    request,
    forwarded: fc.option(request),
    response: fc.option(response),
    delivered: fc.option(response),
  };
  fc.assert(
    fc.property(fc.record({ ...sides, messages: fc.array(message) }), (fields) => {
      const capture = { ...plainCapture(), ...fields };
      expect(loadCapture(db, addCapture(db, session, capture))).toEqual(capture);
      const open = createExchange(db, session, null);
      appendSegment(db, open.id, capture);
      expect(loadCapture(db, open.id)).toEqual(capture);
    }),
  );
});

test('bodies built from shared and repeated parts stay exact, whichever others are deleted', () => {
  const { db, session } = testStore();
  const parts = [prose(90_000, 1), prose(20_000, 2), 'a'.repeat(200_000), '\0', prose(300_000, 3)];
  const bodies = fc.array(fc.tuple(fc.array(fc.constantFrom(...parts), { maxLength: 4 }), fc.boolean()), {
    maxLength: 5,
  });
  fc.assert(
    fc.property(bodies, (plans) => {
      const stored = plans.map(([chosen, keep]) => ({ text: chosen.join(''), keep }));
      const ids = stored.map(({ text }) => addCapture(db, session, plainCapture(text)));
      for (const [at, { keep }] of stored.entries()) if (!keep) db.run('DELETE FROM exchanges WHERE id = ?', ids[at]);
      for (const [at, { text, keep }] of stored.entries()) {
        if (keep) expect(String(loadCapture(db, ids[at]).request.body.bytes) === text).toBe(true);
      }
      db.run('DELETE FROM exchanges');
      expect(countOf(db, 'pieces')).toBe(0);
    }),
    { numRuns: 20 },
  );
});

test('a late turn of a conversation takes no more disk than an early one', () => {
  const { db, session } = testStore();
  const messages = [];
  const growth = [0, 1, 2].map(() => {
    const before = usedBytes(db);
    for (let turn = 0; turn < 80; turn++) {
      messages.push({ role: 'user', content: prose(4800, messages.length) });
      // What comes before and after the history changes each turn too.
      addCapture(db, session, plainCapture(JSON.stringify({ at: messages.length, messages, tools: prose(20_000, 0) })));
    }
    return usedBytes(db) - before;
  });
  expect(growth[2]).toBeLessThan(growth[0] * 1.3);
  expect(growth[2]).toBeLessThan(80 * 20_000);
});

test('an open exchange reads as the sum of its segments, and has one when it ends', () => {
  const { db, session } = testStore();
  const { id } = createExchange(db, session, null);
  for (const part of ['one ', 'two']) appendSegment(db, id, { ...plainCapture(part), outcome: 'open' });
  const sofar = loadCapture(db, id);
  expect(String(sofar.request.body.bytes)).toBe('one two');
  expect(sofar.request.body.chunks.map(({ size }) => size)).toEqual([4, 3]);
  expect(openExchangeIds(db)).toEqual([id]);

  finishExchange(db, id, { ...sofar, outcome: 'complete' });
  expect(loadCapture(db, id)).toEqual({ ...sofar, outcome: 'complete' });
  expect([openExchangeIds(db), countOf(db, 'segments'), countOf(db, 'pieces')]).toEqual([[], 1, 1]);
});

test('an unknown id and a damaged piece are each named', () => {
  const { db, session } = testStore();
  expect(() => loadCapture(db, 7)).toThrow('There is no exchange 7.');
  const id = addCapture(db, session, plainCapture(prose(600, 1)));
  db.run('UPDATE pieces SET data = substr(data, 1, 40)');
  expect(() => loadCapture(db, id)).toThrow(`The record of exchange ${id} is damaged`);
});
