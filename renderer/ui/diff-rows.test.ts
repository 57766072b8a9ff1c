import { expect, test } from 'vitest';
import { diffRows } from './diff-rows';

const SIGNS = { same: ' ', removed: '-', added: '+', skipped: '@' };
const shown = (...args) => diffRows(...args).map(({ type, text }) => SIGNS[type] + text);
const stream = (...events) => events.map((event) => `data: ${event}\n\n`).join('');

test('in a stream each event is followed by what it became', () => {
  expect(shown(stream('a', 'b', 'end'), stream('A', 'B', 'extra', 'end'), true)).toEqual([
    '-data: a',
    '+data: A',
    '-data: b',
    '+data: B',
    '+data: extra',
    ' data: end',
  ]);
});

test('far from a change, lines are only counted', () => {
  const lines = Array.from({ length: 20 }, (_, at) => `line ${at}`);
  expect(shown(lines.join('\n'), lines.toSpliced(10, 1).join('\n'), false)).toEqual([
    '@7 unchanged lines',
    ' line 7',
    ' line 8',
    ' line 9',
    '-line 10',
    ' line 11',
    ' line 12',
    ' line 13',
    '@6 unchanged lines',
  ]);
});

test('an edit inside a long line is marked, and the rest of the line is cut', () => {
  const around = 'x'.repeat(5000);
  const rows = diffRows(`${around}old${around}`, `${around}new${around}`, false);
  expect(rows.map(({ text, mark }) => text.slice(...mark))).toEqual(['old', 'new']);
  expect(rows[0].text.length).toBeLessThan(120);
});

test('a change of line ends alone is spelled out', () => {
  expect(shown('data: a\r\n', 'data: a\n\n', true)).toEqual(['-data: a\\r\\n', '+data: a\\n\\n']);
});
