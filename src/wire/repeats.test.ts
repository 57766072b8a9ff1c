import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseBytes } from './parse';
import { RepeatParser } from './repeats';

const parserOfAll = () => {
  const { parse } = new RepeatParser(0);
  return (text) => parse(Buffer.from(text));
};
const turn = (content) => ({ role: 'user', content });

it('hands on the very items that a list repeats, wherever the list has moved', () => {
  const parse = parserOfAll();
  const tools = [{ name: 'read' }];
  const first = parse(JSON.stringify({ system: 'one', messages: [turn('a'), turn('b')], tools }));
  const next = { system: 'another', messages: [turn('a'), turn('edited'), turn('c')], tools };
  const second = parse(JSON.stringify(next));
  expect(second).toEqual(next);
  expect(second.messages[0]).toBe(first.messages[0]);
  expect(second.tools[0]).toBe(first.tools[0]);
  expect(first.messages).toEqual([turn('a'), turn('b')]);
});

it('follows conversations that take turns', () => {
  const parse = parserOfAll();
  const [ours, theirs] = ['ours', 'theirs'].map((text) => parse(JSON.stringify({ input: [turn(text)] })));
  expect(parse(JSON.stringify({ input: [turn('ours'), 1] })).input[0]).toBe(ours.input[0]);
  expect(parse(JSON.stringify({ input: [turn('theirs'), 2] })).input[0]).toBe(theirs.input[0]);
});

it.each([
  '{"a":[1.5]}',
  '{"a":[12]}',
  '{"a":[1],"a":[2]}',
  '{"a":[1],"\\u0061":7}',
  '{"a":[1,]}',
  '{"a":[1',
  '{"a":[]}',
  '{"a":[1]} x',
  '\uFEFF{"a":[1,2]}',
  `{"a":[1,${'['.repeat(300)}${']'.repeat(300)}]}`,
])('reads %s after {"a":[1]} as a plain parse does', (text) => {
  const parse = parserOfAll();
  parse('{"a":[1]}');
  expect(parse(text)).toEqual(parseBytes(Buffer.from(text)));
});

it('agrees with a plain parse on any series of bodies, damaged ones too', () => {
  const damage = fc.option(fc.tuple(fc.nat(), fc.constantFrom('', '"', ',', ']', '}', '[', '\\', '1', ' ')));
  const step = fc.record({ kept: fc.nat(6), added: fc.array(fc.jsonValue({ maxDepth: 2 }), { maxLength: 3 }), damage });
  fc.assert(
    fc.property(fc.array(step, { minLength: 2 }), fc.constantFrom(0, 1), (steps, indent) => {
      const parse = parserOfAll();
      let messages = [];
      for (const { kept, added, damage } of steps) {
        messages = [...messages.slice(0, kept), ...added];
        const characters = [...JSON.stringify({ kept, messages, tools: added }, null, indent)];
        if (damage) characters[damage[0] % characters.length] = damage[1];
        const text = characters.join('');
        expect(parse(text)).toEqual(parseBytes(Buffer.from(text)));
      }
    }),
  );
});
