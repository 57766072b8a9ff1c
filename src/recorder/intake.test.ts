import { expect, test, vi } from 'vitest';
import { prose } from '../store/testing/store';
import { DERIVATION } from './archive';
import { asking, CHAT_END, chatEvent, testRecorder } from './testing/recorder';

const listed = async (service, filter = {}) => (await service.listExchanges({ filter })).exchanges;

test('an exchange is listed from its start, and summarised as it grows', async () => {
  const { service, begin, core } = testRecorder();
  const exchange = begin(asking('  What is\nin this folder?'));
  expect(await listed(service)).toMatchObject([{ id: 1, api: 'chat', outcome: 'open', status: null }]);

  exchange.head().send(chatEvent({ role: 'assistant', reasoning_content: 'Look.' }), 7);
  core.intake.describe();
  expect(await listed(service)).toMatchObject([
    {
      model: 'm',
      asked: 'What is in this folder?',
      conversation: 1,
      status: 200,
      shape: ['reasoning'],
      firstTokenAt: 7,
      findings: [],
    },
  ]);

  exchange
    .send(chatEvent({ content: 'Two files.' }))
    .send(CHAT_END)
    .close();
  expect(await listed(service)).toMatchObject([
    { outcome: 'complete', duration: 20, shape: ['reasoning', 'text'], answered: 'Two files.', error: null },
  ]);
  expect((await service.getState()).openExchanges).toBe(0);
});

test.each([
  [
    'an error body',
    (exchange) => exchange.head(400, []).send('{"error":{"message":"Bad tool."}}').close(),
    'Bad tool.',
  ],
  ['an empty error', (exchange) => exchange.head(503, []).close(), '503'],
  [
    'a failed connection',
    (exchange) => exchange.close({ outcome: 'upstream-failed', failure: 'Refused.' }),
    'Refused.',
  ],
  ['a cut stream', (exchange) => exchange.head().close({ outcome: 'upstream-failed', failure: 'Cut.' }), 'Cut.'],
  ['a client that left', (exchange) => exchange.head().close({ outcome: 'client-aborted', failure: 'Left.' }), null],
])('the error of %s', async (_, play, message) => {
  const { service, begin } = testRecorder();
  play(begin());
  const [{ error }] = await listed(service);
  expect(error?.message ?? null).toEqual(message && expect.stringContaining(message));
});

test.each([
  ['after the closing event', CHAT_END, 'complete'],
  ['before it', '', 'client-aborted'],
])('a client that hangs up %s', async (_, ending, outcome) => {
  const { service, begin } = testRecorder();
  begin()
    .head()
    .send(chatEvent({ content: 'Hi' }) + ending)
    .close({ outcome: 'client-aborted' });
  expect(await listed(service)).toMatchObject([{ outcome }]);
});

test('what was saved of an open exchange is there, interrupted, for the next recorder', async () => {
  const { core, begin, dataDir } = testRecorder();
  const exchange = begin().head();
  for (const [at, content] of ['One ', 'two '].entries()) {
    exchange.send(chatEvent({ content }), 10 + at);
    core.intake.save();
  }
  core.intake.gap(exchange.key, 'response', 30);
  core.intake.save();
  core.db.close();

  const next = testRecorder({ dataDir });
  next.core.archive.recover();
  next.core.archive.refresh(10_000);
  expect(await next.service.getExchange({ id: 1 })).toMatchObject({
    outcome: 'interrupted',
    duration: 11,
    answered: 'One two',
    blocks: [{ text: 'One two ' }],
    response: { missing: 30 },
  });
});

test('a full disk raises one notice, and an exchange that was open is written once there is room', async () => {
  const onNotice = vi.fn();
  const { core, service, begin, turn } = testRecorder({ onNotice });
  turn(asking('Before'), 'Kept');
  const exchange = begin(asking(prose(600_000, 1))).head();
  core.db.exec('PRAGMA max_page_count = 1');
  exchange
    .send(chatEvent({ content: 'Late' }))
    .send(CHAT_END)
    .close();
  core.intake.save();
  expect(onNotice.mock.calls).toMatchObject([[{ id: 'disk-full', severity: 'error' }]]);
  expect(await listed(service)).toMatchObject([{ answered: 'Kept' }, { outcome: 'open' }]);

  core.db.exec('PRAGMA max_page_count = 100000');
  core.intake.save();
  expect(await listed(service)).toMatchObject([{ answered: 'Kept' }, { answered: 'Late', outcome: 'complete' }]);
  await service.dismissNotice({ id: 'disk-full' });
  expect((await service.getState()).notices).toEqual([]);
});

test('a capture that cannot be decoded is kept, with a notice', async () => {
  const { core, service, turn } = testRecorder();
  vi.spyOn(core.archive.threader, 'link').mockImplementation(() => {
    throw new Error('A defect.');
  });
  turn(asking('Hello'), 'Still here');
  expect(await service.getExchange({ id: 1 })).toMatchObject({ outcome: 'complete', blocks: [{ text: 'Still here' }] });
  expect((await service.getState()).notices).toMatchObject([{ message: expect.stringContaining('A defect.') }]);
});

test('summaries from an older derivation are worked out again from the bytes, once', async () => {
  const { core, service, turn } = testRecorder();
  turn(asking('Hello'), 'Fresh');
  core.db.run(
    "UPDATE summaries SET derivation = ?, summary = json_set(summary, '$.answered', 'Stale')",
    DERIVATION - 1,
  );
  expect([core.archive.refresh(10_000), core.archive.refresh(10_000)]).toEqual([1, 0]);
  expect(await listed(service, { text: 'fresh' })).toMatchObject([{ answered: 'Fresh' }]);
});

test('a word is found in the turn that first had it', async () => {
  const { service, turn, begin } = testRecorder();
  turn(asking('aardvark'), 'badger');
  turn(asking('aardvark', 'badger', 'civet'), 'dingo');
  const call = { index: 0, id: 'c1', function: { name: 'write', arguments: JSON.stringify({ text: 'one\nermine' }) } };
  begin(asking('Other'))
    .head()
    .send(chatEvent({ tool_calls: [call] }))
    .send(CHAT_END)
    .close();
  const found = [];
  for (const text of ['aardvark', 'badger', 'civet', 'dingo', 'ermine']) {
    found.push((await listed(service, { text })).map(({ id }) => id));
  }
  expect(found).toEqual([[1], [1], [2], [2], [3]]);
});

test('a session begins with its first exchange, and deleting it in mid-stream harms nothing', async () => {
  const { service, begin, turn, core } = testRecorder({ sessionName: 'Named' });
  expect(await service.listSessions()).toEqual([]);
  const exchange = begin().head();
  expect(await service.listSessions()).toMatchObject([{ id: 1, name: 'Named', exchanges: 1 }]);

  await service.deleteSession({ id: 1 });
  exchange.send(CHAT_END).close();
  turn(asking('Again'), 'Yes');
  expect(await listed(service)).toMatchObject([{ id: 2, session: 2 }]);
  expect(core.notices.list()).toEqual([]);
});
