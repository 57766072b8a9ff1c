import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { itemEvents } from '../../apis/responses/item-stream';
import { exampleCapture } from '../examples/exchange';
import * as part from '../examples/replies';
import { CLIENTS } from './testing/clients';
import { fixed } from './testing/fix';

const { argumentsChunk, blockDelta, blockStart, blockStop, callChunk, chunk, completed, CREATED, DONE } = part;
const { MESSAGE, MESSAGE_END, MESSAGE_START } = part;
globalThis.AI_SDK_LOG_WARNINGS = false;

const [X, Y] = ['{"path":"x"}', '{"path":"y"}'];
const said = { text: 'Yes.', calls: [] };
const readX = { text: '', calls: [['read', { path: 'x' }]] };
const readBoth = { text: '', calls: [...readX.calls, ['read', { path: 'y' }]] };
const clock = { text: '', calls: [['clock', {}]] };

const ROLE = chunk({ role: 'assistant' });
const yes = chunk({ content: 'Yes.' });
const calling = (...chunks) => [ROLE, ...chunks, chunk({}, 'tool_calls'), DONE];
const saying = (...contents) => [ROLE, ...contents.map((content) => chunk({ content })), chunk({}, 'stop'), DONE];
const harmony = '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.';

const message = part.messageItem('Yes.');
const call = part.finishedCall('read', X);
const streamed = (item, events = itemEvents(item, 0)) => [CREATED, ...events, completed(item)];
const thought = { type: 'reasoning', id: 'rs_1', summary: [], content: [{ type: 'reasoning_text', text: 'Hm.' }] };
const bareCall = { ...call, id: undefined };

/** Items overlap, and nothing has an index. */
const likeLlamaCpp = [
  { type: 'response.created', response: { id: 'resp_1', status: 'in_progress' } },
  { type: 'response.in_progress', response: { id: 'resp_1', status: 'in_progress' } },
  { type: 'response.output_item.added', item: { ...thought, content: [] } },
  { type: 'response.reasoning_text.delta', item_id: 'rs_1', delta: 'Hm.' },
  { type: 'response.output_item.added', item: { ...bareCall, arguments: '' } },
  { type: 'response.function_call_arguments.delta', item_id: 'call_1', delta: X },
  { type: 'response.output_item.done', item: thought },
  { type: 'response.output_item.done', item: bareCall },
  completed(thought, bareCall),
];

const text = (index) => [blockStart(index, 'text'), blockDelta(index, 'text', 'Yes.'), blockStop(index)];
const messages = (...events) => [MESSAGE_START, ...events, ...MESSAGE_END];
const toolUse = (index) => [
  { type: 'content_block_start', index, content_block: { type: 'tool_use', id: 't', name: 'read', input: {} } },
  { type: 'content_block_delta', index, delta: { type: 'input_json_delta', partial_json: X } },
  blockStop(index),
];

// The fault, its stream, what the server meant, and the clients that do not get that without the fix.
const FAULTS = {
  chat: [
    [
      'no index',
      calling(callChunk(undefined, 'a', 'read', X), callChunk(undefined, 'b', 'read', Y)),
      readBoth,
      ['openai'],
    ],
    ['one index for all', calling(callChunk(0, 'a', 'read', X), callChunk(0, 'b', 'read', Y)), readBoth, ['openai']],
    ['an index from 1', calling(callChunk(1, 'a', 'read', X)), readX, ['openai']],
    ['arguments on the next index', calling(callChunk(0, 'a', 'read', ''), argumentsChunk(1, X)), readX, ['openai']],
    ['no id', calling(callChunk(0, undefined, 'read', X)), readX, []],
    ['a late name', calling(callChunk(0, 'a', undefined, '{"pa'), callChunk(0, 'a', 'read', 'th":"x"}')), readX, []],
    ['empty arguments', calling(callChunk(0, 'a', 'clock', '')), clock, ['openai']],
    ['object arguments', calling(callChunk(0, 'a', 'read', { path: 'x' })), readX, ['openai', 'ai']],
    ['markup in a name', calling(callChunk(0, 'a', 'read<|channel|>commentary', X)), readX, ['openai', 'ai']],
    ['stop after a call', [ROLE, callChunk(0, 'a', 'read', X), chunk({}, 'stop'), DONE], readX, ['openai']],
    ['think tags', saying('<thi', 'nk>Hm.</t', 'hink>Yes.'), said, ['openai', 'ai']],
    ['no opening tag', saying('Hm.</think>', 'Yes.'), said, ['openai', 'ai']],
    ['gpt-oss channels', saying(...harmony.match(/.{1,7}/g)), said, ['openai', 'ai']],
    [
      'content parts',
      saying([{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }], 'Yes.'),
      said,
      ['openai'],
    ],
    ['a wrapped keep-alive', ['data: : waiting\n\n', ...saying('Yes.')], said, ['openai', 'ai']],
    ['no finish reason', [ROLE, yes, DONE], said, ['openai', 'ai']],
    ['deltas that repeat the text so far', saying('Y', 'Ye', 'Yes.'), said, ['openai', 'ai']],
    [
      'events that run together',
      [ROLE, `data: ${JSON.stringify(yes)}\n`, chunk({}, 'stop'), DONE],
      said,
      ['openai', 'ai'],
    ],
    ['a name that grows', calling(callChunk(0, 'a', 're', ''), callChunk(0, 'a', 'read', X)), readX, ['ai']],
    ['a token in a name', calling(callChunk(0, 'a', 'read</arg_value>', X)), readX, ['openai', 'ai']],
    ['arguments encoded twice', calling(callChunk(0, 'a', 'read', JSON.stringify(X))), readX, ['openai', 'ai']],
    ['no role', [yes, chunk({}, 'stop'), DONE], said, ['openai']],
  ],
  responses: [
    ['no indexes and no call id', likeLlamaCpp, readX, ['openai', 'ai']],
    ['an unannounced item', streamed(message, itemEvents(message, 0).slice(2)), said, ['openai', 'ai']],
    ['an unannounced call', streamed(call, itemEvents(call, 0).slice(1)), readX, ['openai']],
    ['nothing but the final output', streamed(call, []), readX, ['ai']],
    ['an empty final output', [CREATED, ...itemEvents(message, 0), completed()], said, ['openai']],
    [
      'text only in the finished item',
      streamed(
        message,
        itemEvents(message, 0).filter((e) => e.item),
      ),
      said,
      ['ai'],
    ],
    [
      'changing ids',
      streamed(
        message,
        itemEvents(message, 0).map((e, at) => ({ ...e, item_id: `m${at}` })),
      ),
      said,
      ['ai'],
    ],
    ['no terminal event', [CREATED, ...itemEvents(message, 0), DONE], said, ['openai']],
    ['empty arguments', streamed(part.finishedCall('clock', '')), clock, ['openai']],
    ['object arguments', streamed(part.finishedCall('read', { path: 'x' })), readX, ['openai', 'ai']],
    ['think tags', streamed(part.messageItem('<think>Hm.</think>Yes.')), said, ['openai', 'ai']],
    ['gpt-oss channels', streamed(part.messageItem(harmony)), said, ['openai', 'ai']],
  ],
  anthropic: [
    ['text in a thinking block', messages(blockStart(0, 'thinking'), ...text(0).slice(1)), said, ['anthropic', 'ai']],
    ['a second message_start', messages(MESSAGE_START, ...text(0)), said, ['anthropic']],
    ['no message_start', [...text(0), ...MESSAGE_END], said, ['anthropic']],
    ['an index from 1', messages(...toolUse(1)), readX, ['anthropic']],
    ['one index for all', messages(...text(0), ...toolUse(0)), { ...readX, text: 'Yes.' }, ['anthropic']],
    ['no event lines', messages(...text(0)).map((event) => `data: ${JSON.stringify(event)}\n\n`), said, ['anthropic']],
    ['no usage', [{ type: 'message_start', message: MESSAGE }, ...text(0), ...MESSAGE_END], said, ['anthropic', 'ai']],
    [
      'think tags',
      messages(blockStart(0, 'text'), blockDelta(0, 'text', '<think>Hm.</think>Yes.'), blockStop(0)),
      said,
      ['anthropic', 'ai'],
    ],
    ['no message_stop', messages(...text(0)).slice(0, -1), said, ['anthropic']],
  ],
};

const request = { model: 'm', stream: true, tools: [part.chatTool('read'), part.chatTool('clock')] };
const hear = (client, capture) => client(capture).catch((error) => ({ error: String(error?.message ?? error) }));

describe.each(Object.keys(FAULTS))('%s', (api) => {
  const clients = Object.entries(CLIENTS[api]);

  it.each(FAULTS[api])('%s', async (_fault, events, meant, breaks) => {
    const capture = exampleCapture(api, { request, reply: { events } });
    const broken = [];
    for (const [name, client] of clients) {
      if (!isDeepStrictEqual(await hear(client, capture), meant)) broken.push(name);
      expect(await hear(client, fixed(capture, { lossy: true })), name).toEqual(meant);
    }
    expect(broken).toEqual(breaks);
  });
});

describe('a reply that failed', () => {
  const error = { message: 'No capacity' };
  it.each([
    [
      'chat',
      'an error in a choice',
      [ROLE, yes, { choices: [{ index: 0, delta: {}, finish_reason: 'stop', error }] }, DONE],
      error.message,
    ],
    ['chat', 'a cut-off stream', [ROLE, yes], 'before the reply was finished'],
    ['responses', 'an error without a type', [CREATED, { error }], error.message],
    [
      'responses',
      'a cut-off call',
      [CREATED, ...itemEvents(call, 0).slice(0, 2), DONE],
      'before the response was finished',
    ],
    ['anthropic', 'an error without a name', [MESSAGE_START, { error }], error.message],
  ])('%s: every client reports the cause of %s', async (api, _fault, events, cause) => {
    const capture = fixed(exampleCapture(api, { request, reply: { events } }));
    for (const [name, client] of Object.entries(CLIENTS[api])) {
      expect((await hear(client, capture)).error, name).toContain(cause);
    }
  });
});

it.each([
  ['chat', part.completion({ content: 'Yes.' })],
  ['responses', { ...part.RESPONSE, object: 'response', status: 'completed', output: [message] }],
  ['anthropic', { ...MESSAGE_START.message, content: [{ type: 'text', text: 'Yes.' }], stop_reason: 'end_turn' }],
])('%s: every client reads a whole reply to a request for a stream', async (api, body) => {
  const capture = exampleCapture(api, { request, reply: { body } });
  for (const [name, client] of Object.entries(CLIENTS[api])) {
    expect(await hear(client, capture), name).not.toEqual(said);
    expect(await hear(client, fixed(capture, { lossy: true })), name).toEqual(said);
  }
});
