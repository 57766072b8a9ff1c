import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeCapture } from '../apis';
import { exampleCapture } from '../faults/examples/exchange';
import { blockDelta, chunk, DONE } from '../faults/examples/replies';
import { textOf } from '../faults/testing/harness';
import { cut } from '../faults/testing/run';
import { serverSaw } from '../model/capture';
import { rewriteCapture } from '../pipeline/rewrite-capture';
import { ruleFromForm } from './form-rule';
import { parseRuleSet } from './rule-set';

const form = (fields) => ruleFromForm({ id: 'mine', title: '', leg: 'request', target: 'body', ...fields });

it.each([{}, { reasoning: null }, { reasoning: { effort: 'high' } }])('sets a nested value in %j', (request) => {
  const rule = form({ at: 'reasoning.effort', action: 'set', value: 'low' });
  const capture = rewriteCapture(exampleCapture('responses', { request }), [{ rule, options: {} }]);
  expect(textOf(serverSaw(capture))).toBe('{"reasoning":{"effort":"low"}}');
});

it.each(['metadata.*', 'messages[0]'])('refuses to rename %s', (at) => {
  expect(() => form({ at, action: 'rename', value: 'other' })).toThrow('must end in a name');
});

const sent = (rule, request) =>
  textOf(serverSaw(rewriteCapture(exampleCapture('chat', { request }), [{ rule, options: {} }])));

it('sets a long integer with every digit, from the form and from a file', () => {
  const value = '{"seed": 9007199254740993}';
  const typed = { at: 'options', action: 'set', value: JSON.parse(value), exact: value };
  const file = `{"midstreamRules": 1, "formRules": [{"id": "a", "title": "", "leg": "request", "target": "body", "at": "options", "action": "set", "value": ${value}}]}`;
  for (const rule of [form(typed), ruleFromForm(parseRuleSet(file).formRules[0])]) {
    expect(sent(rule, {})).toBe('{"options":{"seed":9007199254740993}}');
  }
  expect(sent(form({ ...typed, value: 7 }), {})).toBe('{"options":7}');
});

it.each([
  ['effort', ' level ', { effort: 1 }, { level: 1 }],
  ['effort', 'reasoning.effort', { effort: 1 }, { reasoning: { effort: 1 } }],
  ['effort', 'reasoning.effort', { effort: 1, reasoning: { summary: 2 } }, { reasoning: { summary: 2, effort: 1 } }],
  ['effort', 'reasoning.effort', { effort: 1, reasoning: null }, { reasoning: { effort: 1 } }],
  ['reasoning', 'reasoning.effort', { reasoning: 1 }, { reasoning: { effort: 1 } }],
  ['reasoning.effort', '$.effort', { reasoning: { effort: 1 } }, { reasoning: {}, effort: 1 }],
  ['reasoning.effort', '$.reasoning', { reasoning: { effort: 1 } }, { reasoning: 1 }],
  ['list[*].a', 'b.c', { list: [{ a: 1 }, {}] }, { list: [{ b: { c: 1 } }, {}] }],
  ['effort', 'level', { effort: null, level: 7 }, { level: 7 }],
  ['effort', '["a.b"]', { effort: 1 }, { 'a.b': 1 }],
])('renames %s to %j', (at, value, request, expected) => {
  expect(JSON.parse(sent(form({ at, action: 'rename', value }), request))).toEqual(expected);
});

it.each([
  ['chat', 'choices[*].delta.content', (pieces) => [...pieces.map((content) => chunk({ content })), DONE]],
  ['anthropic', 'delta.text', (pieces) => pieces.map((piece) => blockDelta(0, 'text', piece))],
])('replaces text wherever the events of a %s stream cut it', (api, at, stream) => {
  const rule = form({ leg: 'reply', at, action: 'replace', find: 'aab', value: '$&' });
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', 'aab', ' '), minLength: 1 }).map((text) => `>${text}`);
  fc.assert(
    fc.property(texts, fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 }), (text, sizes) => {
      const capture = rewriteCapture(exampleCapture(api, { reply: { events: stream(cut(text, sizes)) } }), [
        { rule, options: {} },
      ]);
      expect(decodeCapture(capture).response.reply.choices[0].blocks[0].text).toBe(text.split('aab').join('$&'));
      expect(capture.delivered !== null).toBe(text.includes('aab'));
    }),
  );
});
