import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { indexText } from '../store/search';
import { prose } from '../store/testing/store';
import { asking, CHAT_END, chatEvent, testRecorder } from './testing/recorder';

const KEY = 'qwzx7kvbn4jhgf2pmlk9';

function learn({ core }, value, isCookie = false) {
  core.intake.describe();
  core.intake.credentials([{ value, isCookie }]);
  return core.lateMasking.work(Number.POSITIVE_INFINITY);
}

const onDisk = ({ dataDir }) => readdirSync(dataDir).map((name) => readFileSync(join(dataDir, name), 'latin1'));

test('a new key is taken out of the record, the summaries, the index and the log of earlier exchanges', async () => {
  const recorder = testRecorder();
  const { service, core } = recorder;
  recorder.turn(asking('Hello'), 'Hi');
  const reply = recorder.begin(asking(`KEY=${KEY} OTHER=second-made-up-key`)).head();
  for (const content of KEY.match(/.{3}|.+/g)) reply.send(chatEvent({ role: 'assistant', content }));
  reply.send(CHAT_END).close();
  const untouched = await service.getExchange({ id: 1 });
  expect(onDisk(recorder).join()).toContain(KEY);

  learn(recorder, KEY);
  learn(recorder, 'second-made-up-key');
  expect(await service.getExchange({ id: 2 })).toMatchObject({
    asked: 'KEY=REDACTED OTHER=REDACTED',
    blocks: [{ text: 'REDACTED' }],
    notes: [{ kind: 'masked' }],
  });
  expect(JSON.stringify(core.archive.threader.threads.replyOf(2))).not.toContain(KEY);
  expect((await service.listExchanges({ filter: { text: KEY } })).exchanges).toEqual([]);
  expect(onDisk(recorder).join()).not.toContain(KEY.slice(4));
  expect(await service.getExchange({ id: 1 })).toEqual(untouched);
});

test('there is nothing to search for a cookie, a known key, or what an earlier process stored', () => {
  const first = testRecorder();
  expect(learn(first, KEY)).toBe(false);
  first.turn(asking('Hello'), 'Hi');
  expect([learn(first, KEY), learn(first, 'a1b2c3d4e5f6a7b8', true)]).toEqual([false, false]);
  expect(learn(testRecorder({ dataDir: first.dataDir }), KEY)).toBe(false);
});

test.each(['open', 'ended'])(
  'a key that an open exchange showed is on no page of the store once it is %s',
  async (state) => {
    const recorder = testRecorder();
    const { service, core } = recorder;
    const reply = recorder.begin(asking(`KEY=${KEY} ${prose(9000, 1)} ${KEY} ${prose(9000, 2)}`)).head();
    core.intake.save();
    const { conversation } = await service.getExchange({ id: 1 });
    expect(onDisk(recorder).join()).toContain(KEY);

    core.intake.credentials([{ value: KEY, isCookie: false }]);
    const end = () =>
      reply
        .send(chatEvent({ role: 'assistant', content: 'Hi' }))
        .send(CHAT_END)
        .close();
    if (state === 'ended') end();
    learn(recorder, KEY);
    expect(onDisk(recorder).join().includes(KEY)).toBe(false);
    if (state === 'open') end();
    expect(await service.getExchange({ id: 1 })).toMatchObject({
      conversation,
      asked: expect.stringMatching(/^KEY=REDACTED /),
      blocks: [{ text: 'Hi' }],
    });
  },
);

test('a key leaves the search index of a large store, in steps between which recording goes on', async () => {
  const recorder = testRecorder();
  const { service, core } = recorder;
  core.db.exec('CREATE TABLE ballast AS SELECT zeroblob(65000000)');
  recorder.turn(asking(`KEY=${KEY}`), 'Hi');
  core.intake.describe();
  core.db.transaction(() => {
    for (let seed = 0; seed < 300; seed++) indexText(core.db, 1000 + seed, prose(30_000, seed));
  });
  core.db.exec("INSERT INTO words (words) VALUES ('optimize')");

  core.intake.credentials([{ value: KEY, isCookie: false }]);
  for (let turn = 0; core.lateMasking.work(1) && turn < 20; turn++) {
    recorder.turn(asking('Meanwhile'), 'Hi');
    core.intake.describe();
  }
  learn(recorder, KEY);
  expect(onDisk(recorder).some((file) => file.includes(KEY.slice(4)))).toBe(false);
  expect((await service.listExchanges({ filter: { text: 'REDACTED' } })).exchanges).toMatchObject([{ id: 1 }]);
});
