import { expect, test } from 'vitest';
import { CHAT_END, chatEvent, testRecorder } from './testing/recorder';

const KEY = 'sk-live-0123456789abcdefghij';
const call = { index: 0, id: 'call_1', type: 'function', function: { name: 'read', arguments: '{"path":' } };

const STREAMS = {
  plain: [chatEvent({ role: 'assistant', content: 'One ' }), chatEvent({ content: 'two' }), CHAT_END],
  'with faults': [chatEvent({ content: '<think>Hm</think>' }), chatEvent({ tool_calls: [call] }), CHAT_END],
  'cut inside an event': [chatEvent({ content: 'One ' }), chatEvent({ content: 'two' }).slice(0, -2)],
  'repeating a key': [chatEvent({ content: 'Yours is ' }), chatEvent({ content: KEY }), CHAT_END],
  'too long to hold': [chatEvent({ content: 'One ' }), chatEvent({ content: 'x'.repeat(600_000) }), CHAT_END],
  'not a stream at all': ['{"choices":[{"message":{"role":"assistant",', '"content":"Whole"}}]}'],
};

function recorded(chunks, { isWatched }) {
  const { begin, core } = testRecorder();
  core.intake.credentials([{ value: KEY, isCookie: false }]);
  const exchange = begin().head();
  for (const chunk of chunks) {
    exchange.send(chunk);
    if (isWatched) core.intake.liveReply(1);
  }
  exchange.close();
  core.intake.describe();
  return { ...core.archive.summaryOf(1), startedAt: 0 };
}

test.each(Object.entries(STREAMS))('a reply that was read as it grew ends as any other: %s', (_, chunks) => {
  const watched = recorded(chunks, { isWatched: true });
  expect(watched).toEqual(recorded(chunks, { isWatched: false }));
  expect(watched.shape).not.toEqual([]);
  expect(JSON.stringify(watched)).not.toContain(KEY);
});
