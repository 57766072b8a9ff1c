import { describe, expect, it } from 'vitest';
import { Bench } from '../../recorder/conversations/testing/bench';
import { APIS } from '../../recorder/conversations/testing/speak';
import { serviceOf } from './testing/service';

const read = (path, id = 'call_0') => ({ call: 'read', id, input: { path } });
const texts = (messages) => messages.flatMap(({ parts }) => parts.map((part) => part.text ?? part.name));

describe.each(APIS)('a transcript in %s', (api) => {
  it('shows only what is new, and each call with its result', async () => {
    const bench = new Bench(api);
    const calls = [read('a', 'c1'), read('b', 'c2')];
    bench.send(['Fix it'], calls);
    bench.send(['Fix it', calls, { result: 'A', id: 'c1' }, { result: 'B', id: 'c2' }, 'Hurry']);
    const service = serviceOf(bench);
    const [first, second] = [await service.getTurn({ id: 1 }), await service.getTurn({ id: 2 })];
    expect(first).toMatchObject({ system: [{ text: 'You are a coding agent.' }], newTools: ['read', 'grep'] });
    expect(texts(first.added)).toEqual(['Fix it']);
    expect(first.reply.map(({ result }) => result.text)).toEqual([
      expect.stringContaining('A'),
      expect.stringContaining('B'),
    ]);
    expect(first.sentBack.trips.map((trip) => trip.mishaps)).toEqual([[], []]);
    expect(second).toMatchObject({ system: [], newTools: [], sentBack: null });
    expect(texts(second.added)).toEqual(['Hurry']);
  });
});

it('outlines a conversation with its sizes and its related conversations', async () => {
  const bench = new Bench('chat');
  bench.send(['Fix it'], [read('a')], { key: 'k', system: '12345', tools: ['r'] });
  bench.send(['Name it'], undefined, { key: 'k', system: 'Write a title.', tools: [] });
  bench.send(['Fix it', [read('a')], { result: 'seven!!' }], undefined, { key: 'k', system: '12345', tools: ['r'] });
  const { id, turns, related } = await serviceOf(bench).getConversation({ id: 3 });
  expect([id, related.map((other) => other.id)]).toEqual([1, [2]]);
  expect(turns).toMatchObject([
    { id: 1, next: 3, basis: null, cost: null },
    { id: 3, parent: 1, basis: 'session', context: { system: 5, messages: 18, results: 7 } },
  ]);
});

it('follows a history that the server holds', async () => {
  const bench = new Bench('responses');
  bench.send(['Fix it'], [read('a')], { replyId: 'r1' });
  bench.send([{ result: 'A' }], [{ text: 'Fixed.' }], { replyId: 'r2', fields: { previous_response_id: 'r1' } });
  bench.send(['Thanks'], undefined, { tools: [], fields: { previous_response_id: 'r2' } });
  const service = serviceOf(bench);
  expect((await service.getTurn({ id: 1 })).reply[0].result.text).toBe('A');
  expect(texts((await service.getTurn({ id: 3 })).added)).toEqual(['Thanks']);
});

it('compares two runs of one agent, and points at the cache break', async () => {
  const bench = new Bench('anthropic');
  bench.send(['Fix it'], undefined, { tools: ['read', 'grep', 'edit'], system: 'Day 1.' });
  bench.send(['Test it'], undefined, { tools: ['edit', 'read', 'grep'], system: 'Day 2.', fields: { top_k: 3 } });
  const { sections, cacheBreak, sentBack } = await serviceOf(bench).compareExchanges({ before: 1, after: 2 });
  const changes = sections.flatMap(({ entries }) =>
    entries.flatMap(({ change, label }) => (label ? `${change} ${label}` : [])),
  );
  expect(changes).toEqual([
    'added top_k',
    'moved edit, from place 3 to 1',
    'changed system · system text',
    'changed messages[0] · user text',
  ]);
  expect(cacheBreak).toMatchObject({ cause: 'tool-moved', path: ['tools', 0], measured: false });
  expect(sentBack).toBeNull();
});

it('names an exchange that does not exist', async () => {
  await expect(serviceOf(new Bench('chat')).getTurn({ id: 9 })).rejects.toThrow(/9/);
});
