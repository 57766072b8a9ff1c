import { describe, expect, it } from 'vitest';
import { createExchange } from '../../store/exchanges';
import { Bench } from './testing/bench';
import { APIS } from './testing/speak';

const read = (path) => ({ call: 'read', input: { path } });
const think = (text) => ({ think: text, signature: `signed ${text}` });
const ok = { result: 'ok' };
const SUMMARY = 'The user wants the build fixed. We read a.ts and found a missing import on its third line.';

describe.each(APIS)('threading in %s', (api) => {
  it('keeps interleaved agents apart, though their call ids are the same', () => {
    const bench = new Bench(api);
    bench.send(['Fix A'], [read('x')]);
    bench.send(['Fix B'], [read('x')]);
    bench.send(['Fix A', [read('x')], ok]);
    bench.send(['Fix B', [read('x')], ok]);
    expect(bench.links()).toEqual(['1 first', '2 first', '1 next 1', '2 next 2']);
    expect(bench.archive.threader.threads.get(3).basis).toBe('history');
  });

  it('tells two runs with the same first prompt apart by their replies', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], [read('a')]);
    bench.send(['Fix it'], [read('b')]);
    bench.send(['Fix it', [read('a')], ok]);
    bench.send(['Fix it', [read('b')], ok]);
    expect(bench.links()).toEqual(['1 first', '2 first', '1 next 1', '2 next 2']);
  });

  it('tells identical runs apart, one after the other or by their session keys', () => {
    const bench = new Bench(api);
    for (let run = 0; run < 2; run++) {
      bench.send(['Fix it'], [read('a')]);
      bench.send(['Fix it', [read('a')], ok]);
    }
    for (const key of ['p', 'q']) bench.send(['Fix it'], [read('a')], { key });
    for (const key of ['p', 'q']) bench.send(['Fix it', [read('a')], ok], undefined, { key });
    expect(bench.links().map(Number.parseFloat)).toEqual([1, 1, 3, 3, 5, 6, 5, 6]);
  });

  it('marks retries and branches', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], 503);
    bench.send(['Fix it'], [{ text: 'Which file?' }]);
    bench.send(['Fix it', [{ text: 'Which file?' }], 'a.ts'], 429);
    bench.send(['Fix it', [{ text: 'Which file?' }], 'a.ts']);
    bench.send(['Fix it', [{ text: 'Which file?' }], 'b.ts']);
    bench.send(['Fix it', [{ text: 'Which file?' }], 'a.ts', [{ text: 'Done.' }], 'Thanks']);
    expect(bench.links()).toEqual(['1 first', '1 retry', '1 next 2', '1 retry 2', '1 branch 2', '1 next 4']);
  });

  it('gives title requests and sub-agents that share the session key conversations of their own', () => {
    const bench = new Bench(api);
    const sub = { key: 'k', system: 'You search files.' };
    bench.send(['Fix it'], [{ text: 'A fix' }], { key: 'k', system: 'Write a title.', tools: [] });
    bench.send(['Fix it'], [read('a')], { key: 'k' });
    bench.send(['Find the import'], [read('a')], sub);
    bench.send(['Find the test'], [read('a')], sub);
    bench.send(['Find the import', [read('a')], ok], undefined, sub);
    bench.send(['Fix it', [read('a')], ok], undefined, { key: 'k' });
    bench.send(['Start again'], undefined, { key: 'k' });
    expect(bench.links()).toEqual([
      '1 first',
      '2 first',
      '3 first',
      '4 first',
      '3 next 3',
      '2 next 2',
      '2 restarted 6',
    ]);
  });

  it('follows a compaction that quotes its summary, with no session key', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], [read('a')]);
    bench.send(['Fix it', [read('a')], ok, 'Summarise'], [{ text: `<summary>${SUMMARY}</summary>` }]);
    const { findings } = bench.send([`So far:\n${SUMMARY}\nGo on.`], [read('b')]);
    bench.send([`So far:\n${SUMMARY}\nGo on.`, [read('b')], ok]);
    bench.send(['Something else']);
    expect(bench.links()).toEqual(['1 first', '1 next 1', '1 compacted 2', '1 next 3', '5 first']);
    expect(findings.map(({ id }) => id)).not.toContain('cache-prefix-broken');
  });

  it('follows a history whose old results were pruned, or whose system prompt changed', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], [read('a')]);
    bench.send(['Fix it', [read('a')], { result: 'long' }], [read('b')], { system: 'It is noon.' });
    bench.send(['Fix it', [read('a')], { result: '[cleared]' }, [read('b')], ok]);
    expect(bench.links()).toEqual(['1 first', '1 next 1', '1 next 2']);
  });

  it.each([
    ['another system prompt', { system: 'You edit poems.' }],
    ['another session key', { system: 'You are a DBA.', key: 'b' }],
  ])('takes no reasoning from a stranger with %s, who got the same reply to the same word', (_, sending) => {
    const bench = new Bench(api);
    const theirs = { system: 'You are a DBA.', key: 'a' };
    bench.send(['Clean up', [{ text: 'Drop it?' }], 'yes'], [think('private'), read('a')], theirs);
    const history = ['Fix my poem', [{ text: 'Rhyme it?' }], 'yes', [read('a')], ok];
    expect(bench.thoughts(history, sending)).toEqual([]);
    bench.send(history, undefined, sending);
    expect(bench.links()).toEqual(['1 first', '2 first']);
  });

  it('links a client that never sends back the reply it was given, and recalls nothing for it', () => {
    const bench = new Bench(api);
    const history = ['One', [{ text: 'Its own words' }], 'Two', [{ text: 'More of them' }], 'Three'];
    for (const length of [1, 3, 5]) bench.send(history.slice(0, length), [think('t'), { text: 'Ignored' }]);
    expect(bench.links()).toEqual(['1 first', '1 next 1', '1 next 2']);
    expect(bench.thoughts(history)).toEqual([]);
  });
});

describe.each(APIS)('recall in %s', (api) => {
  /** The same call with the same id on every turn, and a client that drops the reasoning. */
  function loop(bench, turns) {
    const history = ['Fix it'];
    for (let turn = 0; turn < turns; turn++) {
      bench.send(history, [think(`step ${turn}`), read('a')]);
      history.push([read('a')], ok);
    }
    return history;
  }
  const steps = (count) => Array.from({ length: count }, (_, turn) => [turn, `step ${turn}`]);

  it('finds each turn by its history, the same on later turns and after a restart', () => {
    const bench = new Bench(api);
    const history = loop(bench, 4);
    for (const turns of [1, 2, 3, 4]) expect(bench.thoughts(history.slice(0, 1 + 2 * turns))).toEqual(steps(turns));
    bench.restart();
    expect(bench.thoughts(history)).toEqual(steps(4));
  });

  it('gives nothing to another conversation with the same call', () => {
    const bench = new Bench(api);
    loop(bench, 2);
    expect(bench.thoughts(['Another task', [read('a')], ok])).toEqual([]);
  });

  it('takes the attempt that was answered, and the reply as the server sent it', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], 500);
    bench.send(['Fix it'], [think('plan'), read('a')], { delivered: [{ call: 'open', id: 'x', input: {} }] });
    bench.send(['Fix it'], 500);
    const [reply] = bench.recall(['Fix it', [{ call: 'open', id: 'x', input: {} }], ok]).replies;
    expect(reply).toMatchObject({ turn: 0, exchange: 2, api, upstream: '127.0.0.1:9000' });
    expect(reply.blocks).toMatchObject([{ text: 'plan' }, { name: 'read' }]);
  });

  it('survives reordered blocks, pruned results and removed turns', () => {
    const bench = new Bench(api);
    const said = (n) => [{ text: `Reading ${n}` }, read(n)];
    const history = ['Fix it'];
    for (const name of ['a', 'b', 'c']) {
      bench.send(history, [think(name), ...said(name)]);
      history.push(said(name).reverse(), { result: `text of ${name}` });
    }
    const all = [...'abc'].map((name, turn) => [turn, name]);
    expect(bench.thoughts(history)).toEqual(all);
    expect(bench.thoughts(history.with(2, { result: '[cleared]' }))).toEqual(all);
    expect(bench.thoughts(history.toSpliced(3, 2)).map(([, name]) => name)).toEqual(['a', 'c']);
  });

  it('keeps the tool order and the schemas that the conversation began with', () => {
    const bench = new Bench(api);
    bench.send(['Fix it'], [read('a')], { tools: ['read', 'grep'] });
    bench.send(['Fix it', [read('a')], ok], [read('b')], { tools: ['edit', 'grep', 'read'] });
    bench.restart();
    const recall = bench.recall(['Fix it', [read('a')], ok, [read('b')], ok], { tools: ['grep'] });
    expect(recall.toolOrder).toEqual(['read', 'grep', 'edit']);
    expect(Object.keys(recall.toolSchemas.edit)).toEqual(['type', 'properties']);
  });
});

it('follows previous_response_id, and a full history sent after it', () => {
  const bench = new Bench('responses');
  bench.send(['Fix it'], [think('one'), read('a')], { replyId: 'r1' });
  bench.send(['Other'], [read('a')], { replyId: 'r2' });
  bench.send([ok], [think('two'), read('b')], { replyId: 'r3', fields: { previous_response_id: 'r1' } });
  const whole = ['Fix it', [read('a')], ok, [read('b')], ok];
  bench.send(whole);
  bench.send([ok], undefined, { fields: { previous_response_id: 'never-seen' } });
  expect(bench.links()).toEqual(['1 first', '2 first', '1 next 1', '1 next 3', '5 first']);
  expect(bench.archive.threader.threads.get(3).basis).toBe('response-id');
  expect(bench.thoughts(whole).map(([, text]) => text)).toEqual(['one', 'two']);
});

it('reads a reply whose exchange has not closed yet', () => {
  const bench = new Bench('responses');
  const whole = { ...bench.capture(['Fix it'], [think('plan'), read('a')], { replyId: 'r1' }), outcome: 'open' };
  const filing = createExchange(bench.db, bench.session, null);
  bench.archive.inFlight.set(filing.id, { capture: () => whole });
  bench.archive.derive(filing, { ...whole, response: null });
  expect(bench.thoughts(['Fix it', [read('a')], ok])).toEqual([[0, 'plan']]);
  bench.send([ok], undefined, { fields: { previous_response_id: 'r1' } });
  expect(bench.links()).toEqual(['1 first', '1 next 1']);
});

it('keeps a recording that is imported twice as two conversations, and joins a run that resumes', () => {
  const bench = new Bench('chat');
  for (let copy = 0; copy < 2; copy++) {
    bench.send(['Fix it'], [read('a')], { key: 'k' });
    bench.send(['Fix it', [read('a')], ok], undefined, { key: 'k' });
    bench.restart();
  }
  bench.send(['Fix it', [read('a')], ok, [{ text: 'Done.' }], 'More'], undefined, { key: 'k' });
  expect(bench.links()).toEqual(['1 first', '1 next 1', '3 first', '3 next 3', '3 next 4']);
});

it('goes on after the start of a conversation is deleted', () => {
  const bench = new Bench('chat');
  bench.send(['Fix it'], [think('one'), read('a')]);
  bench.send(['Fix it', [read('a')], ok], [think('two'), read('b')]);
  bench.db.run('DELETE FROM exchanges WHERE id = 1');
  bench.archive.forget();
  const whole = ['Fix it', [read('a')], ok, [read('b')], ok];
  expect(bench.thoughts(whole)).toEqual([[1, 'two']]);
  expect(bench.send(whole).conversation).toBe(1);
});

it('asks the store no more on a late turn than on an early one', () => {
  const bench = new Bench('chat');
  const all = bench.db.all.bind(bench.db);
  let queries = 0;
  bench.db.all = (sql, ...values) => {
    if (sql.includes('thread')) queries++;
    return all(sql, ...values);
  };
  const history = ['Fix it'];
  const counts = Array.from({ length: 60 }, (_, turn) => {
    queries = 0;
    expect(bench.recall(history).replies).toHaveLength(turn);
    bench.send(history, [think(`step ${turn}`), read(`f${turn}`)]);
    history.push([read(`f${turn}`)], ok);
    return queries;
  });
  expect(counts.at(-1)).toBe(counts[5]);
});

it('takes the tool order of an earlier run with the same tools, and keeps it on later turns', () => {
  const bench = new Bench('chat');
  const shuffled = { tools: ['grep', 'read'] };
  bench.send(['Fix it']);
  expect(bench.recall(['Test it'], shuffled).toolOrder).toEqual(['read', 'grep']);
  bench.send(['Test it'], [read('a')], shuffled);
  expect(bench.recall(['Test it', [read('a')], ok], shuffled).toolOrder).toEqual(['read', 'grep']);
  expect(bench.recall(['Ship it'], { tools: ['grep', 'edit', 'read'] }).toolOrder).toEqual(['grep', 'edit', 'read']);
});

it('recalls the same reply whether or not the request is linked yet', () => {
  const bench = new Bench('chat');
  bench.send(['Fix it'], [think('abandoned'), read('a')]);
  bench.send(['Fix it'], [think('kept'), read('a')]);
  const history = ['Fix it', [read('a')], ok];
  expect(bench.thoughts(history)).toEqual([[0, 'kept']]);
  const open = { ...bench.capture(history, []), response: null, outcome: 'open' };
  bench.archive.derive(createExchange(bench.db, bench.session, null), open);
  expect(bench.thoughts(history)).toEqual([[0, 'kept']]);
});

it('takes a first request that was answered and continued for a new history, and its failed repeat for a retry', () => {
  const bench = new Bench('chat');
  bench.send(['Fix it'], [read('a')], { key: 'k' });
  bench.send(['Fix it', [read('a')], ok], undefined, { key: 'k' });
  bench.send(['Fix it'], 500, { key: 'k' });
  bench.send(['Fix it'], undefined, { key: 'k' });
  expect(bench.links()).toEqual(['1 first', '1 next 1', '1 restarted 2', '1 retry']);
});

it('recalls a reply of which only the id of its reasoning item came back', () => {
  const bench = new Bench('responses');
  bench.send(['Fix it'], [think('plan'), { text: 'Which file?' }]);
  expect(bench.thoughts(['Fix it', [{ think: '' }], 'a.ts'])).toEqual([[0, 'plan']]);
});
