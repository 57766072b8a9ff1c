import { expect, test } from 'vitest';
import { applyBlockPatches } from './block-patches';

const text = (index, value) => ({ index, kind: 'text', text: value });
const call = (index, value) => ({ index, kind: 'tool_call', arguments: value });

test('appends from the offset, and leaves other blocks the same objects', () => {
  const blocks = [text(0, 'Hi'), call(1, '{"a"')];
  const next = applyBlockPatches(blocks, [{ offset: 4, block: call(1, ':1}') }], 2);
  expect(next[1]).toEqual(call(1, '{"a":1}'));
  expect(next[0]).toBe(blocks[0]);
});

test('a patch from offset 0 replaces, and the count drops what is gone', () => {
  expect(applyBlockPatches([text(0, 'One two'), text(1, 'x')], [{ offset: 0, block: text(0, 'One') }], 1)).toEqual([
    text(0, 'One'),
  ]);
});
