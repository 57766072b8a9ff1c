import { defineReplyCheck, defineReplyRule, faultOf, tried } from '../../../faults/define/reply-check';
import { blockStop, CREATED, completed, finishedCall, messageItem } from '../../../faults/examples/replies';
import { EventWriter } from '../../../faults/streams/support/event-writer';
import { userAgentOf } from '../../../faults/support/answer';
import type { Severity } from '../../../model/finding';
import { isObject, type JsonObject } from '../../../model/json';
import { ITEM_DONE, itemEvents, OUTPUT_TEXT, partOf, REASONING_TEXT } from '../item-stream';
import { ResponsesRepair } from './stream-repair';
import { ADDRESS, ORDER } from './stream-signs';

const message = messageItem('Ready.');
const call = finishedCall('read', '{"path":"a"}');
const search = { type: 'web_search_call', id: 'ws_1', status: 'completed' };
const thought = { type: 'reasoning', id: 'rs_1', summary: [], content: [partOf(REASONING_TEXT, 'Hm.')] };

type Change = (event: JsonObject, at: number) => JsonObject | JsonObject[];
const stream = (item: JsonObject, change: Change = (event) => event): JsonObject[] => [
  CREATED,
  ...itemEvents(item, 0).flatMap<JsonObject>(change),
  completed(item),
];

const unannounced = stream(message, (event, at) => (at < 2 ? [] : event));
const unnumbered = stream(call, ({ output_index, ...event }) => event);
const renamed = stream(message, (event, at) => (event.item_id ? { ...event, item_id: `other_${at}` } : event));
const blanked = stream(call, (event) =>
  event.type === ITEM_DONE ? { ...event, item: { ...call, call_id: '' } } : event,
);
const unlisted = (item: JsonObject): JsonObject[] => [...stream(item).slice(0, -1), completed()];

const rule = defineReplyRule({
  id: 'repair-responses-stream',
  title: 'Repair the events of a Responses stream',
  description:
    'Announces items and parts that the server streams unannounced, supplies a missing type, output_index or id, keeps ' +
    'the first id of each item throughout, and makes the deltas, the finished items and the final output agree. ' +
    'It holds back only the arguments of a call that was never announced, and never closes a call whose arguments were cut off.',
  apis: ['responses'],
  reply(reply) {
    // A stream that is resumed starts in the middle.
    if (/[?&]starting_after=/.test(reply.request.url)) return null;
    const [repair, writer] = [new ResponsesRepair(reply), new EventWriter()];
    return {
      event(event) {
        if (!isObject(event.json)) return undefined;
        const { before, json } = repair.step(event.json, event.name);
        return writer.write(event, json, before);
      },
    };
  },
});

const typesOnlyAsNames = stream(message).map(
  ({ type, ...data }) => `event: ${type}\ndata: ${JSON.stringify(data)}\n\n`,
);

const order = defineReplyCheck({
  id: 'responses-item-events',
  title: 'Responses events that do not add up',
  description: 'Each item must be announced, streamed and closed, and the final output must list them.',
  affects: "Codex drops the text or the call, and the openai SDKs' stream helpers throw.",
  rule,
  signs: ORDER,
  examples: [
    ['A start without its output', 'warning', [{ ...CREATED, response: { id: 'r' } }, ...stream(message).slice(1)]],
    ["A provider's own event comes first", null, [{ type: 'response.quota', left: 9 }, ...stream(message)]],
    ['An item announced twice', 'warning', stream(message, (event, at) => (at ? event : [event, event]))],
    ['A delta before its item', 'error', unannounced, { says: 'announced', becomes: stream(message) }],
    ['An item that is never closed', 'error', stream(message, (event, at) => (at < 3 ? event : []))],
    ['Text only in the finished item', 'warning', stream(message, (event) => (event.item ? event : []))],
    ['A call that is closed without its id', 'error', blanked, { says: '`call_id`', becomes: stream(call) }],
    ['An empty final output', 'warning', unlisted(call), { becomes: stream(call) }],
    ['A hosted search that is never closed', 'warning', stream(search, (event, at) => (at ? [] : event))],
    ['A hosted search that is only closed', 'warning', stream(search, (event, at) => (at ? event : []))],
    ['Types only on the event lines', 'error', typesOnlyAsNames, { says: 'no `type`' }],
    ['An empty message that the final output leaves out', null, unlisted(messageItem(''))],
    [
      'Another call_id in the final output',
      'warning',
      [...stream(call).slice(0, -1), completed({ ...call, call_id: 'b' })],
      { becomes: stream(call) },
    ],
    [
      "An event of the bridge's upstream",
      'warning',
      stream(message, (event, at) => (at ? event : [event, blockStop(0)])),
      { says: 'another API' },
    ],
    [
      'A text that closes empty',
      'warning',
      stream(message, (event) => (event.text ? { ...event, text: '' } : event)),
      { becomes: stream(message) },
    ],
    ['The terminal event twice', null, [...stream(message), completed(message)], { becomes: null }],
    ['A sound stream', null, stream(message)],
  ],
});

function severityFor(agent: string): Severity {
  if (/codex/i.test(agent)) return 'info';
  return /ai-sdk|opencode/i.test(agent) ? 'error' : 'warning';
}

const mislabelled = stream(thought, (event) => (event.part ? { ...event, part: partOf(OUTPUT_TEXT, '') } : event));

const address = defineReplyCheck({
  id: 'responses-item-address',
  title: 'Responses events with a missing or changing id or index',
  description:
    'Every event about an item must carry its output_index, the id with which it was announced, and the index of an announced part.',
  affects: "The AI SDK and opencode lose the text or the call, and the openai SDKs' stream helpers throw. Codex copes.",
  rule,
  run(subject) {
    const severity = severityFor(userAgentOf(subject));
    // They come together, from one cause and with one fix.
    const reports = tried(subject, rule).reports(ADDRESS);
    return reports
      .slice(0, 1)
      .map((first) => ({ ...first, severity, message: reports.map((one) => one.message).join(' ') }));
  },
  examples: [
    ['A part of reasoning that is announced as output text', 'warning', mislabelled],
    [
      'No output_index, sent to opencode',
      'error',
      unnumbered,
      { headers: [['user-agent', 'opencode/1.0']], becomes: stream(call) },
    ],
    ['A new id on each delta', 'warning', renamed, { says: 'another id', becomes: stream(message) }],
  ],
});

export const responsesItemEvents = faultOf(order, address);
