import fc from 'fast-check';
import { expect, it } from 'vitest';
import { itemEvents } from '../../apis/responses/item-stream';
import {
  argumentsChunk,
  CREATED,
  callChunk,
  chatTool,
  chunk,
  completed,
  DONE,
  MESSAGE_END,
  MESSAGE_START,
} from '../examples/replies';
import { safetyOf } from '../rules';
import { cut, run } from '../testing/run';
import { streamFaults } from '.';

const NAMES = ['read', 'read_file', 'list'];
const ARGUMENTS = ['{"path":"a } \\" {"}', '{"path":["b"],"deep":{"path":1}}', '{}', '{"path":"x"}'];
const ALL_SAFE = streamFaults
  .flatMap(({ rules }) => rules)
  .filter((rule) => safetyOf(rule) === 'safe')
  .map(({ id }) => id);

const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 });
const calls = fc.array(fc.record({ name: fc.constantFrom(...NAMES), text: fc.constantFrom(...ARGUMENTS), sizes }), {
  minLength: 1,
  maxLength: 4,
});
const turns = fc.array(fc.nat(3), { maxLength: 40 });

/** Takes the next event of one list after another, as `turns` says. The lists still begin in their order. */
function interleaved(lists, turns) {
  const rests = lists.map((list) => [...list]);
  const events = [];
  let begun = 0;
  for (const turn of turns) {
    const at = Math.min(turn, begun, lists.length - 1);
    begun = Math.max(begun, at + 1);
    events.push(...rests[at].splice(0, 1));
  }
  return [...events, ...rests.flat()];
}

const growing = (pieces) => pieces.map((_piece, at) => pieces.slice(0, at + 1).join(''));

const INDEXES = {
  right: (at) => at,
  quoted: (at) => String(at),
  sometimesQuoted: (at, step) => (step % 2 ? String(at) : at),
  sparse: (at) => 2 * at + 1,
  zero: () => 0,
  none: () => undefined,
};

/** The name and the arguments that each delta of a call carries. */
const SPELLINGS = {
  first: (name, pieces) => pieces.map((piece, step) => [step ? undefined : name, piece]),
  apart: (name, pieces) => [[name, ''], ...pieces.map((piece) => [undefined, piece])],
  repeated: (name, pieces) => pieces.map((piece) => [name, piece]),
  growing: (name, pieces) => [
    ...growing(cut(name, [4, 2])).map((start) => [start, '']),
    ...pieces.map((piece) => [undefined, piece]),
  ],
  inPieces: (name, pieces) => [
    ...cut(name, [4, 2]).map((part) => [part, '']),
    ...pieces.map((piece) => [undefined, piece]),
  ],
  late: (name, pieces) => [[undefined, ''], ...pieces.map((piece, step) => [step ? undefined : name, piece])],
};

const server = fc
  .record({
    index: fc.constantFrom(...Object.keys(INDEXES)),
    id: fc.constantFrom('first', 'every', 'none'),
    spelling: fc.constantFrom(...Object.keys(SPELLINGS)),
    declares: fc.boolean(),
  })
  // Without a name or an id, nothing shows that a call begins.
  .filter(({ id, spelling }) => spelling !== 'late' || id !== 'none');

/** As openai-python does it: by index, joining every string. */
function joinedByIndex(events) {
  const joined = [];
  for (const { index, id, function: body } of events.flatMap((event) => event?.choices[0].delta.tool_calls ?? [])) {
    expect(index).toBeTypeOf('number');
    const [name, text, ids] = joined[index] ?? ['', '', ''];
    joined[index] = [name + (body.name ?? ''), text + (body.arguments ?? ''), ids + (id ?? '')];
  }
  return joined;
}

it.each([['repair-tool-calls'], ALL_SAFE])(
  'Chat: any cutting and interleaving of known calls gives those calls (%#)',
  (...rules) => {
    fc.assert(
      fc.property(calls, server, turns, (known, { index, id, spelling, declares }, turns) => {
        const hasOwnIndex = index !== 'zero' && index !== 'none';
        // With no index, no id and no list of tools, the second piece of a name may as well be the name of a new call.
        fc.pre(hasOwnIndex || id !== 'none' || declares || spelling !== 'inPieces');
        const lists = known.map(({ name, text, sizes }, at) =>
          SPELLINGS[spelling](name, cut(text, sizes)).map(([said, piece], step) =>
            callChunk(
              INDEXES[index](at, step),
              id === 'every' || (id === 'first' && !step) ? `c${at}` : undefined,
              said,
              piece,
            ),
          ),
        );
        // Calls can overlap only where each delta says whose it is.
        const events = [
          ...interleaved(lists, hasOwnIndex || id === 'every' ? turns : []),
          chunk({}, 'tool_calls'),
          DONE,
        ];
        const request = { tools: declares ? NAMES.map((name) => chatTool(name)) : undefined };
        const joined = joinedByIndex(run(rules, 'chat', { request, reply: { events } }).events);
        expect(joined.map(([name, text]) => [name, text])).toEqual(known.map(({ name, text }) => [name, text]));
        if (id !== 'none') expect(joined.map(([, , ids]) => ids)).toEqual(known.map((_call, at) => `c${at}`));
        else expect(new Set(joined.map(([, , ids]) => ids)).size).toBe(known.length);
      }),
      { numRuns: 4 * fc.readConfigureGlobal().numRuns },
    );
  },
);

it('Chat: a new id on every delta does not split a call', () => {
  const events = ['read', 'list'].flatMap((name, at) =>
    cut('{"path":"x"}', [3]).map((piece, step) => callChunk(0, `c${at}.${step}`, name, piece)),
  );
  const joined = joinedByIndex(run(['repair-tool-calls'], 'chat', { reply: { events } }).events);
  expect(joined).toEqual([
    ['read', '{"path":"x"}', 'c0.0'],
    ['list', '{"path":"x"}', 'c1.0'],
  ]);
});

it('Chat: holds a call only while its name may grow', () => {
  const request = { tools: NAMES.map((name) => chatTool(name)) };
  const releasedBy = (name) =>
    run(['repair-tool-calls'], 'chat', {
      request,
      reply: { events: [callChunk(1, 'a', name, ''), argumentsChunk(1, '{'), argumentsChunk(1, '}')] },
    }).releasedBy;
  expect([releasedBy('list'), releasedBy('read')]).toEqual([
    [1, 2, 3],
    [2, 2, 3],
  ]);
});

const numbering = fc.constantFrom(INDEXES.right, INDEXES.quoted, INDEXES.sometimesQuoted, INDEXES.sparse);

it('Responses: any cutting and interleaving of known calls gives those calls', () => {
  fc.assert(
    fc.property(calls, fc.oneof(numbering, fc.constant(INDEXES.none)), turns, (known, indexOf, turns) => {
      const items = known.map(({ name, text }, at) => ({
        type: 'function_call',
        id: `fc_${at}`,
        call_id: `c${at}`,
        status: 'completed',
        name,
        arguments: text,
      }));
      const lists = items.map((item, at) =>
        itemEvents(item, at)
          .flatMap((event) =>
            event.delta ? cut(event.delta, known[at].sizes).map((delta) => ({ ...event, delta })) : event,
          )
          .map((event, step) => ({ ...event, output_index: indexOf(at, step) })),
      );
      const { events } = run(ALL_SAFE, 'responses', {
        reply: { events: [CREATED, ...interleaved(lists, turns), completed(...items)] },
      });
      for (const [at, item] of items.entries()) {
        const own = events.filter(({ output_index }) => output_index === at);
        expect([own.map(({ delta }) => delta ?? '').join(''), own.at(-1).item]).toEqual([item.arguments, item]);
      }
      expect(events.at(-1)).toEqual(completed(...items));
    }),
  );
});

it('Messages: any cutting and interleaving of known calls gives those calls', () => {
  fc.assert(
    fc.property(calls, numbering, turns, (known, indexOf, turns) => {
      const lists = known.map(({ name, text, sizes }, at) =>
        [
          { type: 'content_block_start', content_block: { type: 'tool_use', id: `c${at}`, name, input: {} } },
          ...cut(text, sizes).map((partial_json) => ({
            type: 'content_block_delta',
            delta: { type: 'input_json_delta', partial_json },
          })),
          { type: 'content_block_stop' },
        ].map((event, step) => ({ ...event, index: indexOf(at, step) })),
      );
      const { events } = run(ALL_SAFE, 'anthropic', {
        reply: { events: [MESSAGE_START, ...interleaved(lists, turns), ...MESSAGE_END] },
      });
      for (const [at, { name, text }] of known.entries()) {
        const own = events.filter(({ index }) => index === at);
        const input = own.map(({ delta }) => delta?.partial_json ?? '').join('');
        expect([own[0].content_block.name, input, own.at(-1).type]).toEqual([name, text, 'content_block_stop']);
      }
    }),
  );
});
