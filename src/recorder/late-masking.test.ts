import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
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
