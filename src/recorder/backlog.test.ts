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

test('with a page open, traffic that never pauses postpones it for a quarter of a second', () => {
  const { begin, turn, summary, core, page } = setUp();
  const flow = (batches) => {
    for (let batch = 0; batch < batches; batch++) {
      vi.advanceTimersByTime(10);
      core.intake.afterBatch();
    }
    return summary(1).answered;
  };
  page();
  turn(asking('Hello'), 'Hi.');
  begin().head();
  expect([flow(20), flow(10)]).toEqual(['', 'Hi.']);
});

test('with a page open, it does not wait when nothing else is in flight', () => {
  const { turn, summary, core, page } = setUp();
  page();
  turn(asking('Hello'), 'Hi.');
  core.intake.afterBatch();
  expect(summary(1).answered).toBe('Hi.');
});

test('the exchange that a page is showing is derived as it ends', () => {
  const { turn, summary, page } = setUp();
  page().watch(1);
  turn(asking('Hello'), 'Hi.');
  expect(summary(1).answered).toBe('Hi.');
});

test('a backlog that is slow to derive gives way, so that new copies can be stored meanwhile', () => {
  const { turn, summary, core } = setUp();
  const derive = core.archive.derive.bind(core.archive);
  onTestFinished(() => void vi.restoreAllMocks());
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  vi.spyOn(core.archive, 'derive').mockImplementation((...args) => {
    now += 50;
    return derive(...args);
  });
  turn(asking('One'), 'First.');
  turn(asking('Two'), 'Second.');
  let between;
  setTimeout(() => {
    between = [summary(1).answered, summary(2).answered];
  }, 250);
  vi.spyOn(globalThis, 'setImmediate').mockImplementation((work) => setTimeout(work, 1));
  vi.advanceTimersByTime(260);
  expect([between, summary(2).answered]).toEqual([['First.', ''], 'Second.']);
});

test('closing does not wait long for a backlog, and what it leaves is derived later', () => {
  const { turn, summary, core } = setUp();
  onTestFinished(() => void vi.restoreAllMocks());
  turn(asking('One'), 'First.');
  turn(asking('Two'), 'Second.');
  vi.spyOn(performance, 'now').mockImplementation(() => (summary(1).answered ? 60_000 : 0));
  core.intake.finishUp();
  expect([summary(1).answered, summary(2).answered]).toEqual(['First.', '']);
  core.archive.refresh(1000);
  expect(summary(2).answered).toBe('Second.');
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
