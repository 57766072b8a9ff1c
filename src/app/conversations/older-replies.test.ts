import { describe, expect, it } from 'vitest';
import { activate } from '../../faults/rules';
import { rewriteCapture } from '../../pipeline/rewrite-capture';
import { Bench } from '../../recorder/conversations/testing/bench';
import { APIS } from '../../recorder/conversations/testing/speak';
import { serviceOf } from './testing/service';

const thought = (step) => ({ think: `Step ${step}. ${'Look closely. '.repeat(40)}`, signature: `c2lnbmVk${step}` });
const call = (step) => ({ call: 'read', id: `c${step}`, input: { step } });
const result = (step) => ({ result: `File ${step}. ${'line '.repeat(400)}`, id: `c${step}` });
const step = (number, ...said) => [said.length ? said : [thought(number), call(number)], result(number)];

const ours = ({ findings }) =>
  findings
    .filter(({ id }) => /^(reasoning-dropped|signature-lost|cache-prefix|arguments-altered|blocks-reordered)/.test(id))
    .map(({ id, severity }) => `${severity} ${id}`);

/** Two steps of a tool loop, each sent back whole. */
function afterTwoSteps(api, sending) {
  const bench = new Bench(api);
  bench.send(['Fix it'], step(1)[0], sending);
  bench.send(['Fix it', ...step(1)], step(2)[0], sending);
  return bench;
}

describe.each(APIS)('an older reply in %s', (api) => {
  const signs = api !== 'chat' && api !== 'ollama';
  const BROKEN = 'warning cache-prefix-broken';
  const cases = [
    ['dropped reasoning', [call(1)], ['warning reasoning-dropped', BROKEN]],
    ['replaced reasoning', [{ think: '[omitted]' }, call(1)], [expect.stringMatching(/^warning/), BROKEN]],
    ...(signs
      ? [['a lost signature', [{ think: thought(1).think }, call(1)], ['warning signature-lost', BROKEN]]]
      : []),
  ];

  it.each(cases)('is reported with %s, once, and restored by the fix', async (_, echo, expected) => {
    const bench = afterTwoSteps(api);
    const history = ['Fix it', ...step(1, ...echo), ...step(2)];
    const third = bench.send(history, step(3)[0]);
    expect(ours(third)).toEqual(expect.arrayContaining(expected));
    const { cacheBreak, sentBack } = await serviceOf(bench).compareExchanges({ before: 2, after: 3 });
    expect(cacheBreak).toMatchObject({ cause: 'reasoning' });
    expect(sentBack.older.map(({ block }) => block.text)).toEqual([thought(1).think]);
    expect(ours(bench.send([...history, ...step(3)]))).toEqual([]);

    const again = afterTwoSteps(api);
    const fix = activate(third.findings.find(({ id }) => id === 'cache-prefix-broken').fix);
    const repaired = rewriteCapture(again.capture(history, [{ text: 'Done.' }]), fix, again.recall(history));
    expect(ours(again.archive.ingest(repaired, again.session, null))).toEqual([]);
  });

  it('is reported with altered arguments', () => {
    const history = ['Fix it', ...step(1, thought(1), { ...call(1), input: { step: 9 } }), ...step(2)];
    expect(ours(afterTwoSteps(api).send(history))).toEqual(['info arguments-altered', 'info cache-prefix-broken']);
  });

  it('may lose its reasoning once the user has spoken', () => {
    const history = ['Fix it', ...step(1, call(1)), ...step(2), 'Now lint'];
    expect(ours(afterTwoSteps(api).send(history))).toEqual([]);
  });

  it('is not taken for an edit of its twin when the client removes it', () => {
    const bench = new Bench(api);
    const twice = (number) => [[thought(number), call(0)], result(0)];
    bench.send(['Fix it', ...twice(1), ...twice(2)], step(3)[0], { key: 'k' });
    const pruned = bench.send(['Fix it', ...twice(2), ...step(3)], undefined, { key: 'k' });
    expect(ours(pruned).filter((finding) => !finding.includes('cache'))).toEqual([]);
  });
});

describe('the cache', () => {
  const counting = (input, cached) => ({
    replyFields: { usage: { prompt_tokens: input, prompt_tokens_details: { cached_tokens: cached } } },
  });
  const compare = (bench, before, after) => serviceOf(bench).compareExchanges({ before, after });
  const FORGETFUL = ['Fix it', ...step(1, call(1)), ...step(2), 'Now lint'];

  it("breaks at a finished turn's reasoning only if the server's count says so", async () => {
    const [kept, lost] = [afterTwoSteps('chat', counting(3000, 100)), afterTwoSteps('chat', counting(3000, 100))];
    expect(ours(kept.send(FORGETFUL, undefined, counting(4000, 2944)))).toEqual([]);
    expect(ours(lost.send(FORGETFUL, undefined, counting(4000, 40)))).toEqual(['info cache-prefix-broken']);
    expect((await compare(lost, 2, 3)).cacheBreak).toMatchObject({ cause: 'past-reasoning', tokens: 2960 });
  });

  it('is not called reusable while the server reports that it missed', async () => {
    const bench = afterTwoSteps('chat', counting(3000, 100));
    bench.send(['Fix it', ...step(1), ...step(2)], undefined, counting(4000, 40));
    expect(await compare(bench, 2, 3)).toMatchObject({ sharesCache: true, cacheBreak: null, cacheMiss: 2960 });
  });

  it('is not measured by a server that always says zero', async () => {
    const bench = afterTwoSteps('chat', counting(3000, 0));
    bench.send(['Fix it', ...step(1), ...step(2)], undefined, {
      ...counting(4000, 0),
      system: 'You are a coding agent!',
    });
    expect((await compare(bench, 2, 3)).cacheBreak).toMatchObject({ section: 'system', measured: false });
  });

  it.each([
    ['another agent', { system: 'Write a title.', tools: [] }],
    ['another task of the same agent', {}],
    ['another model', { fields: { model: 'large' } }],
  ])('is not expected of %s', async (_, sending) => {
    const bench = afterTwoSteps('chat');
    bench.send(['Name it'], undefined, sending);
    expect(await compare(bench, 2, 3)).toMatchObject({ sharesCache: false, cacheBreak: null });
  });

  it('is not expected of an earlier turn', async () => {
    expect(await compare(afterTwoSteps('chat'), 2, 1)).toMatchObject({ sharesCache: false, cacheBreak: null });
  });
});

describe('a history that the server holds', () => {
  const continuing = (id, replyId) => ({
    replyId,
    tools: [],
    fields: { system: undefined, thread: { type: 'continue', previous_message_id: id } },
  });

  it("makes one conversation of Anthropic's thread, and of its replay once it has expired", async () => {
    const bench = new Bench('anthropic');
    const CREATE = { thread: { type: 'create' } };
    const sent = [
      bench.send(['Fix it'], step(1)[0], { replyId: 'msg_1', fields: CREATE }),
      bench.send([result(1)], step(2)[0], continuing('msg_1', 'msg_2')),
      bench.send([result(2)], step(3)[0], continuing('msg_2', 'msg_3')),
      bench.send(['Fix it', ...step(1), ...step(2), ...step(3)], undefined, { replyId: 'msg_4', fields: CREATE }),
    ];
    expect(bench.links()).toEqual(['1 first', '1 next 1', '1 next 2', '1 next 3']);
    expect(sent.flatMap(ours)).toEqual([]);
    expect(sent.flatMap(({ findings }) => findings.map(({ id }) => id))).not.toContain('orphan-tool-result');
    const service = serviceOf(bench);
    expect((await service.getTurn({ id: 2 })).reply[1].result.text).toBe(result(2).result);
    expect(await service.getTurn({ id: 4 })).toMatchObject({ system: [], newTools: [], added: [] });
  });

  it('names a call of the thread that got no result', () => {
    const bench = new Bench('anthropic');
    bench.send(['Fix it'], [call(1)], { replyId: 'msg_1' });
    const { findings } = bench.send(['Never mind'], undefined, continuing('msg_1'));
    expect(findings).toContainEqual(
      expect.objectContaining({ id: 'call-without-result', place: { leg: 'request', path: ['thread'] } }),
    );
  });

  it('names only the unanswered call of a stored response', () => {
    const bench = new Bench('responses');
    bench.send(['Fix it'], [call(1), { ...call(2), call: 'grep' }], { replyId: 'r1' });
    const { findings } = bench.send([result(1)], undefined, { fields: { previous_response_id: 'r1' } });
    expect(findings.filter(({ id }) => id === 'call-without-result')).toMatchObject([
      { message: expect.stringContaining('`grep`') },
    ]);
  });

  it('follows a Responses conversation that names no reply', () => {
    const bench = new Bench('responses');
    bench.send(['Fix it'], [call(1)], { fields: { conversation: 'conv_1' } });
    expect(ours(bench.send([result(1)], undefined, { fields: { conversation: 'conv_1' } }))).toEqual([]);
    expect(bench.links()).toEqual(['1 first', '1 next 1']);
  });
});
