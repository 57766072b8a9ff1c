import { expect, test } from 'vitest';
import { chatMessageOf, eventsOf } from './support/client';
import { ASK, assistant, chat, developer, responses, system, text, user } from './support/messages';
import { chunks, completion } from './support/replies';
import { useEngine } from './support/rig';

const connect = useEngine();
const NEXT = user('And the tests?');
const RESULT = chat.result('a');
const piece = (fields: object) => ({ type: 'reasoning.text', index: 0, ...fields });
const SUMMARY = { type: 'reasoning.summary', index: 0, summary: 'Plan.' };
const SEALED = { type: 'reasoning.encrypted', index: 0, data: 'c2VhbGVk' };
const parts = (type: string) => [user, system, developer].map((from) => from([text('Hi.', type)]));
const output = (words: string, annotations: object[] = []) => ({ ...text(words, 'output_text'), annotations });
const CITED = output('c', [{ type: 'url_citation' }]);

async function sendWith(rule: string, options: object, request: object, reply?) {
  const { send, service } = await connect(rule.startsWith('responses-') ? 'responses' : 'chat');
  await service.setRule({ rule, options, enabled: true });
  return send(request, reply);
}

// biome-ignore format: a table
test.for([
  ['responses-text-parts', {}, 'input', [...parts('text'), assistant([text('a')])], [...parts('input_text'), assistant([text('a')])]],
  ['responses-assistant-items', {}, 'input',
    [assistant([text('a'), text('b', 'input_text'), CITED], { phase: 'final' }), assistant('Plain.'), responses.call('a')],
    [{ ...responses.message(expect.any(String), ''), phase: 'final', content: [output('a'), output('b'), CITED] }, assistant('Plain.'), responses.call('a')]],
  ['responses-assistant-items', {}, 'input',
    [assistant([text('a', 'output_text')], { id: 'own', status: 'incomplete' })],
    [{ ...responses.message('own', 'a'), status: 'incomplete' }]],
  ['responses-flat-tools', {}, 'tools',
    [{ type: 'function', function: { name: 'a' } }, { type: 'function', function: { name: 'b', strict: true } }, responses.tool()],
    [{ ...responses.tool('a', null), description: null, strict: false }, { ...responses.tool('b', null), description: null, strict: true }, responses.tool()]],
  ['rename-history-reasoning', {}, 'messages',
    [assistant('a', { reasoning: 'Plan.', reasoning_details: [piece({ text: 'Plan.' })] })],
    [assistant('a', { reasoning_content: 'Plan.', reasoning_details: [piece({ text: 'Plan.' })] })]],
  ['rename-history-reasoning', { to: 'reasoning', keep: true }, 'messages',
    [assistant('a', { reasoning_content: 'Plan.' })],
    [assistant('a', { reasoning_content: 'Plan.', reasoning: 'Plan.' })]],
  ['rename-history-reasoning', { to: 'reasoning_details' }, 'messages',
    [assistant('a', { reasoning: 'Plan.', reasoning_content: 'Plan.' })],
    [assistant('a', { reasoning_details: [expect.objectContaining({ type: 'reasoning.text', text: 'Plan.' })] })]],
  ['merge-reasoning-details', {}, 'messages',
    [assistant('a', { reasoning_details: [{ ...SUMMARY, summary: 'Pl' }, { ...SUMMARY, summary: 'an.' }, SEALED] })],
    [assistant('a', { reasoning_details: [SUMMARY, SEALED] })]],
  ['attach-lone-reasoning', {}, 'messages',
    [ASK, assistant(null, { reasoning_content: 'Plan.' }), chat.calls(['a'], { content: 'Looking.' }), RESULT],
    [ASK, chat.calls(['a'], { content: 'Looking.', reasoning_content: 'Plan.' }), RESULT]],
  ['attach-lone-reasoning', { foldContent: true }, 'messages',
    [ASK, assistant('', { reasoning_content: 'Plan.' }), chat.calls(['a'], { content: 'Looking.' }), RESULT],
    [ASK, chat.calls(['a'], { reasoning_content: 'Plan.\n\nLooking.' }), RESULT]],
  ['trim-past-reasoning', {}, 'messages',
    [ASK, assistant('a', { reasoning_content: 'Old.' }), NEXT, chat.calls(['a'], { reasoning_content: 'New.' }), RESULT],
    [ASK, assistant('a'), NEXT, chat.calls(['a'], { reasoning_content: 'New.' }), RESULT]],
  ['drop-empty-arrays', {}, 'messages',
    [assistant('a', { tool_calls: [], tensorzero_extra_content: [], tensorzero_reasoning_content: [] })],
    [assistant('a')]],
] as const)('%s with %j changes the %s', async ([rule, options, field, sent, arrives]) => {
  const { arrived } = await sendWith(rule, options, { [field]: sent });
  expect(arrived[field]).toEqual(arrives);
});

// biome-ignore format: a table
test.for([
  ['split-think-tags', {}, { content: '<think>Plan.</think>Use <think>.' }, { reasoning_content: 'Plan.', content: 'Use <think>.' }],
  ['split-think-tags', {}, { content: 'Use <think>a</think>.' }, { content: 'Use <think>a</think>.' }],
  ['split-think-tags', {}, { content: '<thi' }, { content: '<thi' }],
  ['split-think-tags', { startInside: true, to: 'reasoning' }, { content: 'Plan.</think>a' }, { reasoning: 'Plan.', content: 'a' }],
  ['split-think-tags', { tags: [{ open: '((', close: '))' }] }, { content: '((Plan.))a' }, { reasoning_content: 'Plan.', content: 'a' }],
  ['split-think-tags', { keep: true }, { content: '<think>Plan.</think>a' }, { reasoning_content: 'Plan.', content: '<think>Plan.</think>a' }],
  ['rename-reply-reasoning', {}, { reasoning: 'Plan.' }, { reasoning_content: 'Plan.' }],
  ['rename-reply-reasoning', { to: 'reasoning', keep: true }, { reasoning_content: 'Plan.' }, { reasoning: 'Plan.', reasoning_content: 'Plan.' }],
  ['rename-reply-reasoning', { to: 'reasoning_content' },
    { reasoning: 'Plan.', reasoning_details: [piece({ text: 'Plan.' }), SEALED] },
    { reasoning_content: 'Plan.', reasoning_details: [piece({ text: 'Plan.' }), SEALED] }],
  ['rename-reply-reasoning', { to: 'reasoning_details' }, { reasoning: 'Plan.' }, { reasoning_details: [expect.objectContaining({ text: 'Plan.' })] }],
  ['drop-empty-arrays', {}, { content: 'a', tool_calls: [], tensorzero_extra_content: [] }, { content: 'a' }],
] as const)('%s with %j reads %j, streamed and whole', async ([rule, options, delta, reads]) => {
  for (const answer of [chunks([delta]), completion({ role: 'assistant', ...delta })]) {
    const { reply } = await sendWith(rule, options, {}, answer);
    expect(chatMessageOf(reply.text)).toEqual({ ...reads, finish: 'stop' });
  }
});

test.for([
  ['tensorzero_extra_content', 'insert_index'],
  ['tensorzero_reasoning_content', 'index'],
])('index-thoughts counts text and calls in %s', async ([field, index]) => {
  const thought = (id: number) => ({ [field]: [{ type: 'thought', id: String(id), [index]: id, text: 'Plan.' }] });
  const deltas = [
    thought(0),
    { content: 'a' },
    { tool_calls: [{ index: 0, ...chat.call('a') }] },
    thought(1),
    thought(1),
  ];
  const { reply } = await sendWith('index-thoughts', {}, {}, chunks(deltas, 'tool_calls'));
  const thoughts = eventsOf(reply.text).flatMap(({ choices }) => choices[0].delta[field] ?? []);
  expect(thoughts.map((each) => each[index])).toEqual([0, 3, 3]);
});
