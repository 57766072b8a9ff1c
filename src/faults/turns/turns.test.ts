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
