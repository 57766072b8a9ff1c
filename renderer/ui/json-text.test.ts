import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOfPath, prettyJson } from './json-text';

test('indents any JSON as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(prettyJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
  );
});

test('keeps big integers, escapes and repeated keys', () => {
  expect(prettyJson('{"n":12345678901234567890, "n":"\\u00e9\\\\","e":[ ]}')).toBe(
    '{\n  "n": 12345678901234567890,\n  "n": "\\u00e9\\\\",\n  "e": []\n}',
  );
});

test.each(['{"cut":"sho', 'data: {}', '', `${'['.repeat(300)}1${']'.repeat(300)}`])('leaves %.20s alone', (text) => {
  expect(prettyJson(text)).toBe(text);
});

test('finds the lines of a path, or of its nearest ancestor', () => {
  const pretty = prettyJson('{"a":{"b":1},"b":[{"c":[]},{"c":2,"d":3}]}');
  const at = (...path) => {
    const [first, last] = linesOfPath(pretty, path);
    return pretty
      .split('\n')
      .slice(first - 1, last)
      .join('')
      .replaceAll(' ', '');
  };
  expect(at('b', 1, 'c')).toBe('"c":2,');
  expect(at('b', 0)).toBe('{"c":[]},');
  expect(at('b', 1, 'missing')).toBe('{"c":2,"d":3}');
  expect(linesOfPath(pretty, ['missing'])).toBeNull();
});
