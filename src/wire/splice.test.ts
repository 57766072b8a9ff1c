import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { valueAt } from '../model/json';
import { copy, insert, quote, remove, rename, set } from './edit';
import { applyEdits } from './splice';

function spliced(text, edits) {
  const parsed = JSON.parse(text);
  return String(applyEdits(Buffer.from(text), parsed, typeof edits === 'function' ? edits(parsed) : edits));
}

describe('applyEdits', () => {
  it.each([
    ['[1,2]', [remove([1])], '[1]'],
    ['["x","y"]', [remove([0]), remove([1])], '[]'],
    ['[1,2,3]', [remove([0]), set([2], 9), insert([2], 7), insert([2], 8), insert([3], 0)], '[2,7,8,9,0]'],
    ['{}', [set(['a', 'b'], 1), set(['a', 'c'], 2)], '{"a":{"b":1,"c":2}}'],
    ['{"a":null}', [set(['a', 'b'], 1)], '{"a":{"b":1}}'],
    ['{}', [insert(['list', 0], 'x')], '{"list":["x"]}'],
    ['{"a":1,"a":2}', [set(['a'], 3)], '{"a":3}'],
    ['{"a":1,"b":0,"a":2}', [remove(['a'])], '{"b":0}'],
    ['{"a":{"x":1},"b":2}', [rename(['a'], 'b'), set(['a', 'x'], 5)], '{"b":{"x":5}}'],
    ['{"a":1,"b":2}', [rename(['a'], 'b'), rename(['b'], 'a')], '{"b":1,"a":2}'],
    ['{"b":2}', [rename(['a'], 'b')], '{"b":2}'],
    ['{"a":{"x":1}}', [remove(['a']), set(['a', 'x'], 2)], '{}'],
    ['{"\\u0061":"\\\\","q":"\\"}"}', [set(['a'], 0)], '{"\\u0061":0,"q":"\\"}"}'],
    ['{\n  "a": 1,\n  "b": 2\n}\n', [remove(['b']), set(['c'], 3)], '{\n  "a": 1,\n  "c":3\n}\n'],
    ['{"a":{"n":1.0}}', [set(['a'], quote(['a']))], '{"a":"{\\"n\\":1.0}"}'],
    ['{"__proto__":1}', [set(['__proto__'], 2)], '{"__proto__":2}'],
  ])('%s', (text, edits, expected) => expect(spliced(text, edits)).toBe(expected));

  it('keeps the spelling of everything it does not edit, moved values included', () => {
    const odd = '{"50256":1.0,"11":-0,"n":12345678901234567890,"s":"\\u00e9\\/"}';
    const edits = (body) => [set(['to'], { object: body.from, number: copy(['from', 'n']) }), remove(['from'])];
    expect(spliced(`{"from":${odd},"x":1e400}`, edits)).toBe(
      `{"x":1e400,"to":{"object":${odd},"number":12345678901234567890}}`,
    );
  });

  it('returns the same array when nothing changes', () => {
    const bytes = Buffer.from('{"a": 1}');
    expect(applyEdits(bytes, { a: 1 }, [set(['a'], 1), remove(['b', 'c'])])).toBe(bytes);
  });

  it('refuses an edit that does not fit', () => {
    expect(() => spliced('{"a":"text"}', [set(['a', 'b'], 1)])).toThrow('does not fit what stands at a');
    expect(() => spliced('[1]', [set([3], 1)])).toThrow('does not fit');
    expect(() => spliced('{}', [set(['a'], copy(['b']))])).toThrow('nothing to copy at b');
  });

  it('agrees with the same edit made on the parsed value', () => {
    const pathsOf = (value, path = []) =>
      typeof value === 'object' && value
        ? Object.keys(value)
            .map((key) => [...path, Array.isArray(value) ? Number(key) : key])
            .flatMap((inner) => [inner, ...pathsOf(value[inner.at(-1)], inner)])
        : [];
    const json = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));
    const op = fc.constantFrom('set', 'remove', 'insert');
    fc.assert(
      fc.property(fc.array(json, { minLength: 1 }), json, fc.nat(), op, fc.nat(2), (doc, value, pick, kind, indent) => {
        const paths = pathsOf(doc);
        const path = paths[pick % paths.length];
        const expected = JSON.parse(JSON.stringify(doc));
        const [parent, key] = [valueAt(expected, path.slice(0, -1)), path.at(-1)];
        const list = Array.isArray(parent);
        const edit =
          kind === 'remove' ? remove(path) : kind === 'insert' && list ? insert(path, value) : set(path, value);
        if (edit.op === 'set') Object.defineProperty(parent, key, { value });
        else if (edit.op === 'insert') parent.splice(key, 0, value);
        else if (list) parent.splice(key, 1);
        else delete parent[key];
        expect(JSON.stringify(JSON.parse(spliced(JSON.stringify(doc, null, indent), [edit])))).toBe(
          JSON.stringify(expected),
        );
      }),
      { numRuns: 500 },
    );
  });
});
