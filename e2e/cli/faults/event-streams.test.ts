import { expect } from 'vitest';
import { eventsOf } from './support/client';
import { responses, text } from './support/messages';
import {
  block,
  CREATED,
  completed,
  DONE,
  itemEvents,
  itemStream,
  MESSAGE_END,
  MESSAGE_START,
  message,
  named,
  response,
} from './support/replies';
import { useEngine } from './support/rig';
import { replyFaults, unrepairable } from './support/tables';

const connect = useEngine();
const ANSWER = responses.message('msg_1', 'A tab.');
const CALL = responses.call('a', { id: 'fc_1' });
const EVENTS = itemEvents(ANSWER);
const without = (pattern: RegExp, events = EVENTS) => events.filter(({ type }) => !pattern.test(type));

/** The client gets these events and no others. They may have further fields. */
const gets =
  (...events: object[]) =>
  (reply) =>
    expect(eventsOf(reply.text)).toMatchObject(events);
const HEALTHY = gets(CREATED, ...EVENTS, completed(ANSWER));
const endsWith =
  (...output: object[]) =>
  (reply) => {
    const events = eventsOf(reply.text);
    expect(events.filter(({ type }) => type === 'response.output_item.done').map(({ item }) => item)).toMatchObject(
      output,
    );
    expect(events.at(-1)).toMatchObject(completed(...output));
  };

const THOUGHT = responses.reasoning('rs_1', { content: [text('Tabs.', 'reasoning_text')] });
const HARMONY = responses.message(
  'msg_1',
  '<|channel|>analysis<|message|>Tabs.<|end|><|start|>assistant<|channel|>final<|message|>A tab.',
);

replyFaults(connect, {
  'a clean stream lacks its last event': { api: 'responses', reply: named(CREATED, ...EVENTS) + DONE, also: HEALTHY },
  'a stream stops inside an item': {
    api: 'responses',
    reply: named(CREATED, ...EVENTS.slice(0, 3)),
    stillFails: true,
    also: gets(CREATED, ...EVENTS.slice(0, 3), { type: 'response.failed', response: { id: 'resp_4' } }),
  },
  'final usage lacks its total': {
    api: 'responses',
    reply: named(CREATED, ...EVENTS, {
      ...completed(),
      response: { ...response([ANSWER]), usage: { input_tokens: 9, output_tokens: 3 } },
    }),
    also: (reply) => expect(eventsOf(reply.text).at(-1).response.usage).toMatchObject({ total_tokens: 12 }),
  },
  'an item is never announced': {
    api: 'responses',
    reply: named(CREATED, ...without(/added/), completed(ANSWER)),
    also: HEALTHY,
  },
  'text is only in the done item': {
    api: 'responses',
    reply: named(CREATED, EVENTS.at(-1), completed(ANSWER)),
    also: HEALTHY,
  },
  'text is only in deltas': {
    api: 'responses',
    reply: named(CREATED, ...without(/added|done/), completed()),
    also: endsWith(ANSWER),
  },
  'the final output is empty': { api: 'responses', reply: named(CREATED, ...EVENTS, completed()), also: HEALTHY },
  'every event has a new item id': {
    api: 'responses',
    reply: named(
      CREATED,
      ...EVENTS.map((_, at) => itemEvents({ ...ANSWER, id: `msg_${at + 1}` })[at]),
      completed({ ...ANSWER, id: 'msg_9' }),
    ),
    also: HEALTHY,
  },
  'a reasoning item is announced with no summary': {
    api: 'responses',
    reply: named(
      CREATED,
      { type: 'response.output_item.added', output_index: 0, item: { type: 'reasoning', id: 'rs_1' } },
      { type: 'response.output_item.done', output_index: 0, item: responses.reasoning('rs_1') },
      ...itemEvents(ANSWER, 1),
      completed(responses.reasoning('rs_1'), ANSWER),
    ),
    also: (reply) => expect(eventsOf(reply.text)[1].item.summary).toEqual([]),
  },
  'reasoning streams under a name that the AI SDK skips': {
    api: 'responses',
    reply: named(
      CREATED,
      { type: 'response.output_item.added', output_index: 0, item: responses.reasoning('rs_1') },
      { type: 'response.reasoning_text.delta', item_id: 'rs_1', output_index: 0, content_index: 0, delta: 'Tabs.' },
      { type: 'response.output_item.done', output_index: 0, item: THOUGHT },
      ...itemEvents(ANSWER, 1),
      completed(THOUGHT, ANSWER),
    ),
    also: (reply) =>
      expect(eventsOf(reply.text)).toContainEqual(
        expect.objectContaining({ type: 'response.reasoning_summary_text.delta', delta: 'Tabs.' }),
      ),
  },
  'streamed arguments are empty': {
    api: 'responses',
    reply: itemStream({ ...CALL, arguments: '' }),
    also: endsWith({ ...CALL, arguments: '{}' }),
  },
  'whole arguments are an object': {
    api: 'responses',
    reply: { json: response([{ ...CALL, arguments: JSON.parse(CALL.arguments) }]) },
    also: (reply) => expect(JSON.parse(reply.text)).toEqual(response([CALL])),
  },
  'a channel marker sticks to a name': {
    api: 'responses',
    request: { tools: [responses.tool()] },
    reply: itemStream({ ...CALL, name: 'read<|channel|>json' }),
    also: endsWith(CALL),
  },
  'channel markers in streamed text': {
    api: 'responses',
    reply: itemStream(HARMONY),
    also: endsWith({ type: 'reasoning', content: THOUGHT.content }, ANSWER),
  },
  'channel markers in whole text': {
    api: 'responses',
    reply: { json: response([HARMONY]) },
    also: (reply) =>
      expect(JSON.parse(reply.text).output).toMatchObject([{ type: 'reasoning', content: THOUGHT.content }, ANSWER]),
  },
  'a Responses comment is wrapped in data': {
    api: 'responses',
    reply: `data: : wait\n\n${itemStream(ANSWER)}`,
    also: HEALTHY,
  },
});

unrepairable(connect, {
  'a call leaks into a Responses message': {
    api: 'responses',
    request: { tools: [responses.tool()] },
    reply: itemStream(responses.message('msg_1', '<tool_call>{"name":"read","arguments":{}}</tool_call>')),
    says: /call/,
  },
  'output cut by the limit is called complete': {
    api: 'responses',
    request: { max_output_tokens: 3 },
    reply: named(CREATED, ...EVENTS, {
      ...completed(),
      response: { ...response([ANSWER]), usage: { input_tokens: 9, output_tokens: 3, total_tokens: 12 } },
    }),
    says: /cut off/,
  },
});

const words = (index: number) => block.delta(index, { type: 'text_delta', text: 'A tab.' });
const thinks = (index: number) => block.delta(index, { type: 'thinking_delta', thinking: 'Tabs.' });
const textBlock = (index: number) => [block.start(index, text('')), words(index), block.stop(index)];
const MESSAGE = [MESSAGE_START, ...textBlock(0), ...MESSAGE_END];
const { usage: _usage, ...UNCOUNTED } = message([]);

replyFaults(connect, {
  'thinking arrives in a text block': {
    api: 'anthropic',
    reply: named(
      MESSAGE_START,
      block.start(0, text('')),
      words(0),
      thinks(0),
      block.stop(0),
      ...textBlock(1),
      ...MESSAGE_END,
    ),
    also: gets(
      MESSAGE_START,
      ...textBlock(0),
      block.start(1, { type: 'thinking' }),
      thinks(1),
      block.stop(1),
      ...textBlock(2),
      ...MESSAGE_END,
    ),
  },
  'the message starts twice': { api: 'anthropic', reply: named(MESSAGE_START, ...MESSAGE), also: gets(...MESSAGE) },
  'the message never starts': {
    api: 'anthropic',
    reply: named(...MESSAGE.slice(1)),
    also: gets({ type: 'message_start' }, ...MESSAGE.slice(1)),
  },
  'a block never starts': {
    api: 'anthropic',
    reply: named(MESSAGE_START, ...MESSAGE.slice(2)),
    also: gets(...MESSAGE),
  },
  'block numbers start at 1': {
    api: 'anthropic',
    reply: named(MESSAGE_START, ...textBlock(1), ...MESSAGE_END),
    also: gets(...MESSAGE),
  },
  'events have no name': {
    api: 'anthropic',
    reply: named(...MESSAGE).replace(/^event:.*\n/gm, ''),
    also: (reply) => expect(reply.text).toBe(named(...MESSAGE)),
  },
  'an Anthropic comment is wrapped in data': {
    api: 'anthropic',
    reply: `data: : wait\n\n${named(...MESSAGE)}`,
    also: gets(...MESSAGE),
  },
  'a stream has no usage': {
    api: 'anthropic',
    reply: named(
      { ...MESSAGE_START, message: UNCOUNTED },
      ...textBlock(0),
      { ...MESSAGE_END[0], usage: undefined },
      MESSAGE_END[1],
    ),
    also: gets(
      { message: { usage: { input_tokens: 0, output_tokens: 0 } } },
      ...textBlock(0),
      { usage: { output_tokens: 0 } },
      MESSAGE_END[1],
    ),
  },
  'a whole message has no usage': {
    api: 'anthropic',
    reply: { json: { ...UNCOUNTED, content: [text('A tab.')] } },
    also: (reply) => expect(JSON.parse(reply.text).usage).toEqual({ input_tokens: 0, output_tokens: 0 }),
  },
});
