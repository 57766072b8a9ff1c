import { describe, expect, it } from 'vitest';
import { itemEvents } from '../../apis/responses/item-stream';
import { startRewrite } from '../../pipeline/rewrite';
import { exampleCapture, replyPieces } from '../examples/exchange';
import * as part from '../examples/replies';
import { activate, safetyOf } from '../rules';
import { run } from '../testing/run';
import { streamFaults } from '.';

const { argumentsChunk, blockDelta, blockStart, blockStop, callChunk, finishedCall, chunk, completed, CREATED, DONE } =
  part;
const message = part.messageItem('Yes.');
const call = finishedCall('read', '{}');

it.each([
  [
    'chat',
    [
      ...[chunk({ role: 'assistant', content: '' }), chunk({ reasoning_content: 'Hm.' }), chunk({ content: 'Yes.' })],
      ...[
        callChunk(0, 'a', 'read', ''),
        argumentsChunk(0, '{}'),
        chunk({}, 'tool_calls'),
        { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
        DONE,
      ],
    ],
  ],
  ['responses', [CREATED, ...itemEvents(message, 0), ...itemEvents(call, 1), completed(message, call)]],
  [
    'anthropic',
    [part.MESSAGE_START, blockStart(0, 'text'), blockDelta(0, 'text', 'Yes.'), blockStop(0), ...part.MESSAGE_END],
  ],
])('a sound %s stream passes the safe rules unchanged, each event before the next', (api, events) => {
  // These have to see a text begin, or a call's arguments or the stream end, before they let it pass.
  const holding = ['fit-argument-types', 'repair-finish-reasons', ...(api === 'chat' ? [] : ['split-think-tags'])];
  const safe = streamFaults
    .flatMap(({ rules }) => rules)
    .filter((rule) => safetyOf(rule) === 'safe')
    .map(({ id }) => id);
  const exchange = { request: { tools: [part.chatTool('read')] }, reply: { events } };
  expect(run(safe, api, exchange).capture.delivered).toBeNull();

  const { request } = exampleCapture(api, exchange);
  const rewrite = startRewrite(activate(safe.filter((id) => !holding.includes(id)).map((rule) => ({ rule }))), request);
  rewrite.request(request.body.bytes);
  const pipe = rewrite.reply({ status: 200, headers: [['content-type', 'text/event-stream']] });
  for (const piece of replyPieces(api, { events }))
    expect(Buffer.concat(pipe.push(Buffer.from(piece))).toString()).toBe(piece);
  expect(pipe.end(true)).toEqual([]);
});

describe('repair-responses-stream', () => {
  const repaired = (events) => run(['repair-responses-stream'], 'responses', { reply: { events } });

  it('numbers the events again after adding some, and holds none back', () => {
    const given = [CREATED, ...itemEvents(message, 0).slice(2), completed(message)];
    const { events, releasedBy } = repaired(given.map((event, sequence_number) => ({ ...event, sequence_number })));
    expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
    expect(releasedBy).toEqual([1, 2, 2, 2, 3, 4, 5, 6]);
  });

  it('parts two items that share an output_index', () => {
    const { events } = repaired([CREATED, ...itemEvents(message, 0), ...itemEvents(call, 0), completed(message, call)]);
    expect(events).toEqual([CREATED, ...itemEvents(message, 0), ...itemEvents(call, 1), completed(message, call)]);
  });

  it('announces a second message that only its deltas show', () => {
    const second = { ...message, id: 'msg_2' };
    const ending = completed(message, second);
    const { events } = repaired([CREATED, ...itemEvents(message, 0), ...itemEvents(second, 1).slice(2), ending]);
    expect(events).toEqual([CREATED, ...itemEvents(message, 0), ...itemEvents(second, 1), ending]);
  });

  it('announces a call that only its arguments and its end show', () => {
    const { events } = repaired([CREATED, ...itemEvents(call, 0).slice(1), completed(call)]);
    expect(events).toEqual([CREATED, ...itemEvents(call, 0), completed(call)]);
  });

  it('streams the text of a part that was announced and left empty', () => {
    const [added, part, delta, , , done] = itemEvents(message, 0);
    const { events } = repaired([CREATED, added, part, done, completed(message)]);
    expect(events).toEqual([CREATED, added, part, delta, done, completed(message)]);
  });

  it('lists a streamed call that the final output leaves out', () => {
    const { events } = repaired([CREATED, ...itemEvents(call, 0), ...itemEvents(message, 1), completed(message)]);
    expect(events.at(-1)).toEqual(completed(call, message));
  });

  it('never closes a call that was cut off', () => {
    const { events } = repaired([CREATED, ...itemEvents(finishedCall('read', '{"pa'), 0).slice(0, 2), completed()]);
    expect(events.map((event) => event.type)).not.toContain('response.output_item.done');
  });
});

describe('finish-responses-stream', () => {
  const endingOf = (events) =>
    run(['finish-responses-stream'], 'responses', { reply: { events } }).events.findLast(Boolean).response;

  it.each([
    ['the end was not marked', [CREATED, ...itemEvents(message, 0)]],
    ['a call is half written', [CREATED, ...itemEvents(finishedCall('read', '{"pa'), 0), DONE]],
    ['nothing was said', [CREATED, DONE]],
  ])('fails the response when %s', (_why, events) => expect(endingOf(events).status).toBe('failed'));

  it("gives the server's own cause", () => {
    const events = [CREATED, ...itemEvents(message, 0), { type: 'error', code: 'busy', message: 'No capacity' }, DONE];
    expect(endingOf(events).error).toEqual({ code: 'busy', message: 'No capacity' });
  });
});

it('finish-chat-stream assumes no finish for half a call', () => {
  const rule = { rule: 'finish-chat-stream', options: { assumeFinish: true } };
  const { reply } = run([rule], 'chat', { reply: { events: [callChunk(0, 'a', 'read', '{"pa'), DONE] } });
  expect(reply.error).not.toBeNull();
  expect(reply.choices[0].finishReason).toBeNull();
});

it.each(['chat', 'responses'])('a whole %s reply that is labelled as a stream is left alone', (api) => {
  const rules = ['surface-errors', 'finish-chat-stream', 'finish-responses-stream'];
  const body = JSON.stringify(api === 'chat' ? part.completion({ content: 'Yes.' }) : { output: [message] });
  expect(run(rules, api, { reply: { events: [body] } }).text).toBe(body);
});

it('surface-errors makes an event of an error body that is labelled as a stream', () => {
  const error = '{"error":{"message":"No capacity"}}';
  expect(run(['surface-errors'], 'chat', { reply: { events: [error] } }).text).toBe(`data: ${error}\n\n`);
});

it('drops the announcement of an item that comes after its content has begun', () => {
  const [added, part, ...rest] = itemEvents(message, 0);
  const events = [CREATED, part, added, ...rest, completed(message)];
  expect(run(['repair-responses-stream'], 'responses', { reply: { events } }).choices).toEqual([[['text', 'Yes.']]]);
});

it('keeps two calls apart that share an index and an item id', () => {
  const calls = ['a', 'b'].map((call_id) => ({ ...call, call_id }));
  const events = [CREATED, ...calls.map((item) => itemEvents(item, 0)[0])];
  const sent = run(['repair-responses-stream'], 'responses', { reply: { events } }).events;
  expect(sent.slice(1).map(({ output_index }) => output_index)).toEqual([0, 1]);
});

describe('an error without data: in the middle of a stream', () => {
  const events = [chunk({ content: 'So' }), '{"error":{"message":"Busy"}}\n\n'];

  it('becomes an event', () => {
    expect(run(['surface-errors'], 'chat', { reply: { events } }).events[1]).toEqual({ error: { message: 'Busy' } });
  });

  it('does not count as the end of the stream, since clients skip it', () => {
    expect(run(['finish-chat-stream'], 'chat', { reply: { events } }).events[2].error.message).toMatch(/ended/);
  });
});

it('gives no empty arguments to a call whose own came under another index', () => {
  const events = [callChunk(0, 'a', 'read', ''), argumentsChunk(1, '{"n":1}'), chunk({}, 'tool_calls')];
  expect(run(['repair-tool-arguments'], 'chat', { reply: { events } }).capture.changes).toEqual([]);
});

it('mends a call that stands in place of its list', () => {
  const unlisted = (args) => [chunk({ tool_calls: { index: 0, ...part.chatCall('a', 'read', args) } })];
  const mended = (rule, events) => run([rule], 'chat', { reply: { events } }).events;
  expect(mended('repair-tool-arguments', unlisted({}))).toEqual(unlisted('{}'));
  expect(mended('repair-tool-calls', unlisted('{}'))).toEqual([callChunk(0, 'a', 'read', '{}')]);
});

it('ends the line of a last comment before it adds an event', () => {
  expect(run(['surface-errors'], 'chat', { reply: { events: [': wait'] } }).reply.error.message).toMatch(/empty/);
});

it('edits a whole reply that starts with a byte-order mark', () => {
  const body = `\uFEFF${JSON.stringify(part.completion({ content: '<think>Hm.</think>7' }))}`;
  const reply = { events: [body], headers: [['content-type', 'application/json']] };
  const { text, choices } = run(['split-think-tags', 'rename-reply-reasoning'], 'chat', { reply });
  expect([text[0], choices.flat(2)]).toEqual(['\uFEFF', ['reasoning', 'Hm.', 'text', '7']]);
});

it('takes a stream of nothing but keep-alives for an empty one', () => {
  const events = ['data: ping\n\n', DONE];
  expect(run(['surface-errors'], 'chat', { reply: { events } }).reply.error.message).toMatch(/empty/);
});

it('does not list an item twice whose final copy has no type', () => {
  const events = [CREATED, ...itemEvents(message, 0), completed({ ...message, type: undefined })];
  expect(run(['repair-responses-stream'], 'responses', { reply: { events } }).events.at(-1)).toEqual(
    completed(message),
  );
});

it('clean-tool-names finds a call that stands in place of its list', () => {
  const events = [chunk({ tool_calls: { index: 0, ...part.chatCall('a', 'read<|channel|>', '{}') } })];
  const request = { tools: [part.chatTool('read')] };
  expect(run(['clean-tool-names'], 'chat', { request, reply: { events } }).choices).toEqual([[['read', '{}']]]);
});
