import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { shortName } from '../../apis/common/requests/plain-tools';
import { itemEvents } from '../../apis/responses/item-stream';
import { requestOf } from '../examples/constraints';
import { CREATED, chatTool, completed, finishedCall } from '../examples/replies';
import { refusedKeywords } from '../schemas/support/narrow-schema';
import { functionTool } from '../support/sketch';
import { cut, run } from '../testing/run';

const ALL = ['hoist-additional-tools', 'flatten-namespace-tools', 'custom-tools-as-functions', 'shorten-tool-names'];
const fn = (name) => ({ type: 'function', name });
const group = (name, ...tools) => ({ type: 'namespace', name, tools });

describe('the way there and back', () => {
  const tools = [
    group('functions', { type: 'custom', name: 'exec' }, fn('wait')),
    group('a__b', fn('c')),
    group('a', fn('b__c'), { type: 'custom', name: 'n'.repeat(80) }),
    fn('wait'),
  ];
  const request = { input: [{ type: 'additional_tools', tools }] };
  const declared = run(ALL, 'responses', { request }).request.tools;

  it('declares only functions, each under a short name of its own', () => {
    expect(declared.map(({ type }) => type)).toEqual(Array(6).fill('function'));
    expect(new Set(declared.map(({ name }) => name)).size).toBe(6);
    expect(declared.filter(({ name }) => name.length > 64)).toEqual([]);
    expect(declared[0].name).toBe('exec');
  });

  it('gives each call back its namespace, name and type, and replays it as the server made it', () => {
    const made = declared.map(({ name }) => finishedCall(name, '{"input":"x"}'));
    const { output } = run(ALL, 'responses', { request, reply: { body: { output: made } } }).events[0];
    expect(output.map(({ type, namespace, name }) => [type, namespace, name])).toEqual([
      ['custom_tool_call', 'functions', 'exec'],
      ['function_call', 'functions', 'wait'],
      ['function_call', 'a__b', 'c'],
      ['function_call', 'a', 'b__c'],
      ['custom_tool_call', 'a', 'n'.repeat(80)],
      ['function_call', undefined, 'wait'],
    ]);
    expect(run(ALL, 'responses', { request: { input: [...request.input, ...output] } }).request.input).toEqual(made);
  });
});

describe('custom-tools-as-functions', () => {
  const request = { tools: [{ type: 'custom', name: 'patch' }] };
  function streamed(args, sizes) {
    const item = finishedCall('patch', args);
    const [added, delta, ...rest] = itemEvents(item, 0);
    const events = [
      CREATED,
      added,
      ...cut(args, sizes).map((piece) => ({ ...delta, delta: piece })),
      ...rest,
      completed(item),
    ];
    return run(['custom-tools-as-functions'], 'responses', { request, reply: { events } }).events;
  }

  it('streams the raw input, wherever the fragments split an escape', () => {
    const escaped = (json) =>
      json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const inputs = fc.array(fc.constantFrom('a', '"', '\\', '\n', 'é', '🙂', '}')).map((parts) => parts.join(''));
    fc.assert(
      fc.property(inputs, fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 1 }), (input, sizes) => {
        const events = streamed(escaped(JSON.stringify({ input })), sizes);
        expect(events.map((event) => event.delta ?? '').join('')).toBe(input);
        expect(events.at(-2).item.input).toBe(input);
        expect(events.filter(({ type }) => type.includes('function_call'))).toEqual([]);
      }),
    );
  });

  it('does not make a runnable input of arguments that were cut off', () => {
    expect(streamed('{"input":"rm -r bu', [5]).at(-2).item.input).toBe('{"input":"rm -r bu');
  });
});

describe('schemas', () => {
  const rewritten = (rule, schema) =>
    run([rule], 'chat', { request: { tools: [chatTool('f', schema)] } }).request.tools[0].function.parameters;

  it('leaves nothing that Gemini refuses, and ends a recursive reference', () => {
    const node = { type: 'object', properties: { next: { $ref: '#/$defs/node' }, n: { enum: [1, 2] } } };
    const schema = rewritten('simplify-tool-schemas', {
      $schema: 'x',
      $defs: { node },
      allOf: [
        { $ref: '#/$defs/node' },
        { properties: { v: { oneOf: [{ type: ['string', 'number'] }, { const: 3 }] } } },
      ],
    });
    expect([...refusedKeywords(schema)]).toEqual([]);
    expect(Object.keys(schema.properties).sort()).toEqual(['n', 'next', 'v']);
    expect(schema.properties.next).toEqual({ type: 'object' });
  });

  it('takes a default for data, and not for a schema', () => {
    const schema = { type: 'object', properties: { items: { type: 'object', default: { type: 'array' } } } };
    expect(rewritten('fill-array-items', schema)).toEqual(schema);
  });

  it('folds a tagged union, keeping what every branch requires', () => {
    const branch = (kind, extra) => ({ properties: { kind: { const: kind }, [extra]: {} }, required: ['kind', extra] });
    expect(rewritten('fold-schema-alternatives', { anyOf: [branch('a', 'x'), branch('b', 'y')] })).toEqual({
      type: 'object',
      properties: { kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, x: {}, y: {} },
      required: ['kind'],
      description: 'Give at least one of: (kind = "a", x), (kind = "b", y).',
    });
  });
});

describe('shorten-tool-names', () => {
  const long = 'n'.repeat(70);
  const short = shortName(long, 64);
  const replies = (name) => ({
    chat: { choices: [{ message: { tool_calls: [{ function: { name, arguments: '{}' } }] } }] },
    responses: { output: [finishedCall(name, '{}')] },
    anthropic: { content: [{ type: 'tool_use', id: 'a', name, input: {} }] },
    gemini: { candidates: [{ content: { parts: [{ functionCall: { name } }] } }] },
    ollama: { done: true, message: { tool_calls: [{ function: { name, arguments: {} } }] } },
    bedrock: { output: { message: { content: [{ toolUse: { toolUseId: 'a', name, input: {} } }] } } },
  });

  it.each(Object.keys(replies('')))('gives a call on %s its full name back', (api) => {
    const request = requestOf(api, { tools: [functionTool(long)] });
    const { events } = run(['shorten-tool-names'], api, { request, reply: { body: replies(short)[api] } });
    expect(events).toEqual([replies(long)[api]]);
  });

  it('renames the tool that a search result refers to', () => {
    const found = (name) => [
      { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'tool_reference', tool_name: name }] },
    ];
    const request = { tools: [{ name: long }], messages: [{ role: 'user', content: found(long) }] };
    expect(run(['shorten-tool-names'], 'anthropic', { request }).request.messages[0].content).toEqual(found(short));
  });
});

describe('anchor-schema-patterns', () => {
  it('allows every string that the pattern allowed', () => {
    const patterns = fc.tuple(
      fc.constantFrom('', '^'),
      fc.constantFrom('a', 'a|b', 'a+b', '[ab]\\$'),
      fc.constantFrom('', '$'),
    );
    const strings = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '$'), maxLength: 4 });
    fc.assert(
      fc.property(patterns, strings, (pieces, value) => {
        const pattern = pieces.join('');
        const request = { tools: [chatTool('f', { pattern })] };
        const anchored = run(['anchor-schema-patterns'], 'chat', { request }).request.tools[0].function.parameters
          .pattern;
        expect(anchored).toMatch(/^\^.*\$$/);
        if (new RegExp(pattern).test(value)) expect(value).toMatch(new RegExp(anchored));
      }),
    );
  });
});

it('drop-tools does not allow a tool that the client had ruled out', () => {
  const allowing = (...names) => ({ type: 'allowed_tools', mode: 'auto', tools: names.map(fn) });
  const request = { tools: ['read', 'draw', 'grep', 'delete'].map(fn), tool_choice: allowing('read', 'draw', 'grep') };
  const sent = run([{ rule: 'drop-tools', options: { names: ['draw'] } }], 'responses', { request }).request;
  expect(sent).toEqual({ tools: ['read', 'grep', 'delete'].map(fn), tool_choice: allowing('read', 'grep') });
});
