import { expect, it } from 'vitest';
import { ASK, assistant, geminiTurn, runCall, toolMessage } from '../examples/requests';
import { run } from '../testing/run';

const call = (name, id?) => ({ functionCall: { name, id, args: {} } });
const result = (name, output, id?) => ({ functionResponse: { name, id, response: { output } } });
const ask = geminiTurn('user', { text: 'Go' });
const repaired = (rule, ...contents) => run([rule], 'gemini', { request: { contents } }).request.contents;

it('keeps a real result that shares its message with a stray one', () => {
  const calling = geminiTurn('model', call('run'));
  for (const results of [
    [result('lost', 'stray'), result('run', 'real')],
    [result('run', 'real'), result('lost', 'stray')],
  ]) {
    expect(repaired('orphan-results-to-text', ask, calling, geminiTurn('function', ...results))).toEqual([
      ask,
      calling,
      geminiTurn('function', result('run', 'real')),
      geminiTurn('user', { text: '[output of an earlier tool call lost]\n{"output":"stray"}' }),
    ]);
  }
});

it('pairs results of one name by their ids first, and then by their order', () => {
  const calls = [call('run', 'a'), call('run', 'b'), call('run', 'c')];
  const results = [result('run', 'second', 'b'), result('run', 'first'), result('run', 'third')];
  const turns = repaired('one-call-a-turn', ask, geminiTurn('model', ...calls), geminiTurn('user', ...results));
  const said = turns
    .slice(1)
    .map(({ parts: [part] }) => part.functionCall?.id ?? part.functionResponse.response.output);
  expect(said).toEqual(['a', 'first', 'b', 'second', 'c', 'third']);
});

it('gives each call with a blank id its own, and its result the same', () => {
  const turn = [assistant(null, { tool_calls: [runCall(''), runCall('')] }), toolMessage(''), toolMessage('')];
  const sent = (...messages) => run(['hash-tool-ids'], 'chat', { request: { messages } }).request.messages;
  const messages = sent(ASK, ...turn, ...turn);
  const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  expect(new Set(ids).size).toBe(4);
  expect(messages.flatMap(({ tool_call_id = [] }) => tool_call_id)).toEqual(ids);
  expect(sent(ASK, ...turn)).toEqual(messages.slice(0, 4));
});

const user = (content, more?) => ({ role: 'user', content, ...more });
const text = (words, more?) => ({ type: 'text', text: words, ...more });
const sent = (rule, api, ...messages) => run([rule], api, { request: { messages } }).request.messages;
const MARKER = { cache_control: { type: 'ephemeral' } };
const PNG = 'iVBORw0KGgoAAAA';

it('pairs results that have neither a name nor an id by their order', () => {
  const tool_calls = ['read', 'list'].map((name) => ({ function: { name, arguments: {} } }));
  const history = [ASK, assistant('', { tool_calls }), ...['A', 'B'].map((content) => ({ role: 'tool', content }))];
  expect(sent('pair-tool-results', 'ollama', ...history)).toEqual(history);
  expect(sent('tool-turns-to-text', 'ollama', ...history)[2].content).toBe(
    '[output of read]\nA\n\n[output of list]\nB',
  );
});

it('names a result by its id when the calls of a turn came in several messages', () => {
  const calls = [geminiTurn('model', call('build', 'a')), geminiTurn('model', call('test', 'b'))];
  const turns = repaired(
    'name-tool-results',
    ask,
    ...calls,
    geminiTurn('user', result('', 1, 'a'), result('', 2, 'b')),
  );
  expect(turns.at(-1).parts).toEqual([result('build', 1, 'a'), result('test', 2, 'b')]);
});

it('keeps all that a stray result holds, and that it failed', () => {
  const document = { type: 'document', source: { type: 'text', data: 'The spec' } };
  const content = [document, { type: 'search_result', title: 'Found' }];
  const stray = { type: 'tool_result', tool_use_id: 'a', is_error: true, content };
  expect(sent('orphan-results-to-text', 'anthropic', user([stray]))).toEqual([
    user([
      text('[output of an earlier tool call a, which failed]\n{"type":"search_result","title":"Found"}'),
      document,
    ]),
  ]);
});

it.each([
  ['last', [ASK, assistant('Hi'), user(''), user(' ')], [ASK, assistant('Hi'), user('[no content]')]],
  ['first', [user(''), assistant('Hi'), ASK], [user('[no content]'), assistant('Hi'), ASK]],
  [
    'last but for a note',
    [ASK, assistant('Hi'), user(''), { role: 'system', content: 'Go' }],
    [ASK, assistant('Hi'), user('[no content]'), { role: 'system', content: 'Go' }],
  ],
])('keeps a blank turn of the user that is the %s', (_, messages, becomes) => {
  expect(sent('drop-empty-content', 'chat', ...messages)).toEqual(becomes);
});

it('keeps the white space between two texts', () => {
  const pieces = [{ text: 'cd build' }, { text: '\n' }, { text: 'ls' }];
  const [, joined] = repaired('drop-empty-content', ask, geminiTurn('model', ...pieces), ask);
  expect(joined.parts).toEqual([{ text: 'cd build\n' }, { text: 'ls' }]);
  const chunked = [ask, ...pieces.map((piece) => geminiTurn('model', piece)), ask];
  expect(repaired('drop-empty-content', ...chunked)).toEqual(chunked);
});

it('keeps the other fields of an image whose type it corrects', () => {
  const image = (type) => ({
    type: 'image_url',
    image_url: { url: `data:${type};base64,${PNG}`, detail: 'high' },
    ...MARKER,
  });
  expect(sent('correct-image-types', 'chat', user([image('image/jpeg')]))).toEqual([user([image('image/png')])]);
});

it("keeps the other fields of a result's text when a piece beside it changes", () => {
  const marked = text('Saved', { ...MARKER, novelty: 7 });
  const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } };
  const [moved] = sent('move-tool-images', 'chat', { ...toolMessage('a'), content: [image, marked] });
  expect(moved.content).toEqual([text('[image follows]'), marked]);
  const holding = (...content) => user([{ type: 'tool_result', tool_use_id: 'a', content }]);
  expect(sent('drop-empty-content', 'anthropic', holding(text(''), marked))).toEqual([holding(marked)]);
});

it("leaves the screenshot of a built-in tool's result in its form", () => {
  const output = { type: 'computer_screenshot', image_url: `data:image/png;base64,${PNG}` };
  const request = { input: [{ type: 'computer_call_output', call_id: 'a', output }] };
  expect(run(['drop-images'], 'responses', { request }).request).toEqual(request);
});

it.each([
  ['ollama', '/api/generate'],
  ['chat', '/v1/completions'],
])('leaves the empty prompt of %s at %s, which has no history to drop it from', (api, url) => {
  const request = { model: 'm', prompt: '' };
  expect(run(['drop-empty-content'], api, { url, request }).request).toEqual(request);
});

it('fails, and removes nothing, where a request has no history to take the system prompt', () => {
  const exchange = { url: '/api/generate', request: { system: 'Answer in French.', prompt: 'Hi' } };
  expect(() => run([{ rule: 'system-to-user', options: { which: 'all' } }], 'ollama', exchange)).toThrow('no history');
});

it.each([
  [[user('Yes', { name: 'ann' }), user('No', { name: 'bob' })], 'Who said which words'],
  [[ASK, { role: 'system', content: 'Go' }, ASK], 'The order of these words and a system message'],
])('lists what joining two messages loses', (messages, what) => {
  expect(run(['alternate-roles'], 'chat', { request: { messages } }).capture.losses).toMatchObject([{ what }]);
});

it('says so when a file is left out, and not sent as text', () => {
  const pdf = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'A'.repeat(300) } };
  const choice = { rule: 'unknown-parts-to-text', options: { types: ['document'] } };
  const { losses } = run([choice], 'anthropic', { request: { messages: [user([pdf])] } }).capture;
  expect(losses).toMatchObject([{ what: expect.stringContaining('is left out') }]);
});
