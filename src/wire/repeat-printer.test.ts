import { expect, it } from 'vitest';
import { printRepeating } from './repeat-printer';

it('prints each body as JSON.stringify does, whatever the one before it held', () => {
  const conversation = {};
  const bodies = [
    { model: 'm', gone: undefined, messages: [{ a: 1, b: ['é'] }, 'two'], tools: [] },
    { model: 'm', messages: [{ a: 1, b: ['é'] }, 'two', null] },
    { model: ['m'], messages: [{ b: ['é'], a: 1 }, 'too'] },
    { messages: [{ b: { 0: 'é' }, a: 1 }] },
    { messages: [{ b: { 0: 'é' }, a: 1, c: 2 }] },
    { messages: { b: { 0: 'é' }, a: 1, c: 2 } },
    {},
  ];
  for (const body of bodies) expect(String(printRepeating(body, conversation))).toBe(JSON.stringify(body));
});
