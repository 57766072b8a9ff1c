import { expect, test } from 'vitest';
import { withPlainNumbers } from './failure';

test.each([
  ['the maximum (1,024)', 'the maximum (1024)'],
  ['(1,500 tokens)', '(1500 tokens)'],
  ['[1,048,576]', '[1048576]'],
  ['[1, 8,192]', '[1, 8192]'],
  ['[16,512]'],
  ['[2,999]'],
  ['[-100,100]'],
  ['(0,100]'],
])('reads the commas of %s', (text, plain = text) => expect(withPlainNumbers(text)).toBe(plain));
