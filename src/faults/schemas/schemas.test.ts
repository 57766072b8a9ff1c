import { Validator } from '@cfworker/json-schema';
import { expect, it } from 'vitest';
import { applyRules } from '../../library/rules';

it('folds alternatives that refer back to themselves', () => {
  const again = Array.from({ length: 30 }, () => ({ $ref: '#/$defs/node' }));
  const node = { anyOf: [{ properties: { leaf: { type: 'string' } } }, ...again] };
  const tools = [{ name: 'walk', input_schema: { $defs: { node }, anyOf: again } }];
  const { request, notes } = applyRules(['fold-schema-alternatives'], { url: '/v1/messages', request: { tools } });
  const [{ input_schema }] = JSON.parse(request).tools;
  expect(notes).toEqual([]);
  expect(input_schema.properties).toEqual({ leaf: { type: 'string' } });
  expect(input_schema).not.toHaveProperty('anyOf');
});

const string = { type: 'string' };
const object = (properties, more?) => ({ type: 'object', properties, ...more });

function repaired(rule, schema) {
  const request = { tools: [{ name: 'run', input_schema: schema }] };
  const result = applyRules([rule], { url: '/v1/messages', request });
  expect(result.notes).toEqual([]);
  expect(result.changes).not.toEqual([]);
  return JSON.parse(result.request).tools[0].input_schema;
}

const takes = (schema, value) => new Validator(schema, '2020-12').validate(value).valid;

it.each([
  [
    'inline-schema-refs',
    'keywords beside a reference',
    object(
      { to: { $ref: '#/$defs/B', properties: { n: string }, required: ['n'] } },
      { $defs: { B: object({ id: string }, { required: ['id'] }) } },
    ),
    { to: { id: 'a', n: 'b' } },
    { to: { n: 'b' } },
  ],
  [
    'inline-schema-refs',
    'a reference under a rare keyword',
    object({}, { unevaluatedProperties: { $ref: '#/$defs/B' }, $defs: { B: string } }),
    { to: 'a' },
    { to: 1 },
  ],
  [
    'simplify-tool-schemas',
    'a reference with escapes',
    object(
      { to: { $ref: '#/definitions/List%3Cstring%3E' } },
      { definitions: { 'List<string>': { type: 'array', items: string } } },
    ),
    { to: ['a'] },
    { to: {} },
  ],
  [
    'fold-schema-alternatives',
    'a reference into an alternative',
    { anyOf: [object({ path: string }), object({ to: { $ref: '#/anyOf/0/properties/path' } })] },
    { to: 'a' },
    { to: 1 },
  ],
  [
    'correct-tool-schemas',
    'a reference into an older tuple',
    object({ at: { type: 'array', items: [string, { $ref: '#/properties/at/items/0' }] } }),
    { at: ['a', 'b'] },
    { at: ['a', 1] },
  ],
  [
    'type-tool-schemas',
    'exactly one of two properties',
    object({ to: object({ a: string, b: string }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }) }),
    { to: { a: 'a' } },
    { to: {} },
  ],
  [
    'type-tool-schemas',
    'branches that only narrow their parent',
    object({
      n: { type: 'integer', oneOf: [{ minimum: 1 }, { maximum: -1 }] },
      to: { allOf: [object({}), { description: 'Where.' }] },
    }),
    { n: 1, to: {} },
    { n: 0 },
  ],
  [
    { rule: 'single-schema-types', options: { untyped: true } },
    "zod's optional number",
    object({ n: { anyOf: [{ not: {} }, { type: 'number' }] } }),
    { n: 1 },
    { n: 'a' },
  ],
  [
    'anchor-schema-patterns',
    'alternatives inside a group',
    object({ file: { ...string, pattern: '\\.(png|jpg)$' } }),
    { file: 'a.png' },
    { file: 'a.png.exe' },
  ],
])('%j keeps the meaning of %s', (rule, _, schema, good, bad) => {
  const after = repaired(rule, schema);
  expect([takes(after, good), takes(after, bad)], JSON.stringify(after)).toEqual([true, false]);
});

it('keeps the digits of a bound that it writes out', () => {
  const schema = object({ id: { $ref: '#/$defs/Id', title: 'Id' } }, { $defs: { Id: { maximum: 'MOST' } } });
  const request = JSON.stringify({ tools: [{ name: 'run', input_schema: schema }] }).replace(
    '"MOST"',
    '9223372036854775807',
  );
  const { request: sent } = applyRules(['inline-schema-refs'], { url: '/v1/messages', request });
  expect(sent).toContain('"maximum":9223372036854775807');
  expect(sent).not.toContain('$ref');
});
