import { expect, onTestFinished, test, vi } from 'vitest';
import { asking, CHAT_END, chatEvent, testRecorder } from './testing/recorder';

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const recorder = testRecorder();
  return { ...recorder, summary: (id) => recorder.core.archive.summaryOf(id) };
}

test('an exchange is stored at once, and derived at the next lull', () => {
  const { turn, summary } = setUp();
  turn(asking('Hello'), 'Hi.');
  expect(summary(1)).toMatchObject({ outcome: 'complete', answered: '' });
  vi.advanceTimersByTime(250);
  expect(summary(1)).toMatchObject({ answered: 'Hi.', conversation: 1 });
});

test('traffic that never pauses postpones that for about ten seconds', () => {
  const { turn, summary, core } = setUp();
  const flow = (batches) => {
    for (let batch = 0; batch < batches; batch++) {
      vi.advanceTimersByTime(100);
      core.intake.afterBatch();
    }
    return summary(1).answered;
  };
  turn(asking('Hello'), 'Hi.');
  expect([flow(90), flow(15)]).toEqual(['', 'Hi.']);
});

test('a long backlog is threaded in order, from the store too', () => {
  const { turn, summary, core } = setUp();
  for (let task = 0; task < 70; task++) {
    turn(asking(`Task ${task}`), `Done ${task}.`);
    turn(asking(`Task ${task}`, `Done ${task}.`, 'Thanks'), 'Welcome.');
  }
  core.intake.describe();
  expect([2, 140].map(summary)).toMatchObject([{ conversation: 1 }, { conversation: 139, answered: 'Welcome.' }]);
});

test('a turn finds the one before it, although that has not closed', () => {
  const { begin, turn, summary, core } = setUp();
  begin(asking('Hello'))
    .head()
    .send(chatEvent({ content: 'Hi.' }))
    .send(CHAT_END);
  turn(asking('Hello', 'Hi.', 'More'), 'Sure.');
  core.intake.describe();
  expect(summary(2).conversation).toBe(1);
});
