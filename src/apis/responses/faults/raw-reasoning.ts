import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../../../faults/define/reply-check';
import { CREATED, completed } from '../../../faults/examples/replies';
import { identifyServer } from '../../../faults/identify-server';
import { RESTORE } from '../../../faults/reasoning/restore-reasoning';
import { EventWriter } from '../../../faults/streams/support/event-writer';
import { atBlock, blocksOf, userAgentOf } from '../../../faults/support/answer';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { changes } from '../../../wire/changes';
import { ITEM_ADDED, itemEvents, partOf, REASONING_TEXT, SUMMARY_TEXT } from '../item-stream';
import { mapItems } from './items';

function summarised(item: JsonObject): JsonObject {
  if (item.type !== 'reasoning' || asArray(item.summary).length > 0) return item;
  const texts = asArray(item.content).map((part) => asString(asObject(part).text) ?? '');
  return texts.some(Boolean) ? { ...item, summary: texts.map((text) => partOf(SUMMARY_TEXT, text)) } : item;
}

/** The summary event that says the same as an event about raw reasoning. */
function asSummaryEvent(event: JsonObject): JsonObject | null {
  const type = asString(event.type) ?? '';
  const stage = type.slice(type.lastIndexOf('.'));
  const { type: partType, text = '' } = asObject(event.part);
  const moved = { ...event, content_index: undefined, summary_index: event.content_index ?? 0 };
  if (type === REASONING_TEXT.textEvent + stage) return { ...moved, type: SUMMARY_TEXT.textEvent + stage };
  if (partType !== REASONING_TEXT.part) return null;
  return { ...moved, type: SUMMARY_TEXT.partEvent + stage, part: { type: SUMMARY_TEXT.part, text } };
}

const raw = { type: 'reasoning', id: 'rs_1', summary: [], content: [{ type: 'reasoning_text', text: 'Look.' }] };
const both = { ...raw, summary: [{ type: 'summary_text', text: 'Look.' }] };
const asSummary = itemEvents({ ...both, content: [] }, 0).map((event, at) =>
  at && event.item ? { ...event, item: both } : event,
);
const stream = [CREATED, ...itemEvents(raw, 0), completed(raw)];
const summaries = [CREATED, ...asSummary, completed(both)];

const rule = defineReplyRule({
  id: 'reasoning-as-summary',
  title: 'Stream raw reasoning as a summary',
  description:
    'Local servers stream reasoning_text events, which clients made for OpenAI do not show. This sends them as ' +
    'summary events. The finished item keeps its content, and gets the same text as its summary.',
  group: 'Reasoning',
  apis: ['responses'],
  reply() {
    const writer = new EventWriter();
    const withOwnSummary = new Set<Json | undefined>();
    const openParts = new Set<string>();
    return {
      body: (json) => (isObject(json) ? changes(json, mapItems(json, summarised)) : []),
      event(event) {
        const { json } = event;
        if (!isObject(json)) return undefined;
        const item = json.output_index ?? json.item_id;
        if (asString(json.type)?.startsWith('response.reasoning_summary_')) withOwnSummary.add(item);
        const summary = withOwnSummary.has(item) ? null : asSummaryEvent(json);
        if (!summary) return writer.write(event, json.type === ITEM_ADDED ? json : mapItems(json, summarised));

        const { item_id, output_index, summary_index } = summary;
        const key = JSON.stringify([item, summary_index]);
        const opening = { type: `${SUMMARY_TEXT.partEvent}.added`, item_id, output_index, summary_index };
        const wasOpen = openParts.has(key);
        openParts.add(key);
        if (summary.type === opening.type) return writer.write(event, wasOpen ? null : summary);
        return writer.write(event, summary, wasOpen ? [] : [{ ...opening, part: partOf(SUMMARY_TEXT, '') }]);
      },
    };
  },
});

const check = defineReplyCheck({
  id: 'reasoning-without-summary',
  title: 'Raw reasoning with no summary',
  description: 'The server sends reasoning as reasoning_text, which is legal, but some clients read only summaries.',
  affects: 'The AI SDK and opencode show no reasoning, and pass back an empty item. Codex reads both forms.',
  rule,
  run(subject) {
    const agent = userAgentOf(subject);
    const blocks = blocksOf(subject, 'reasoning');
    const first = blocks.find(({ form, text }) => form === 'text' && text);
    const hasSummary = blocks.some(
      ({ form, wire }) => form === 'summary' || asArray(asObject(wire).summary).length > 0,
    );
    if (!first || hasSummary || /codex/i.test(agent)) return [];
    const readsOnlySummaries = /ai-sdk|opencode/i.test(agent);
    // Such a client passes the item back without its content, which llama.cpp refuses on the next turn.
    const isLlama = identifyServer(subject)?.profile === 'llama.cpp';
    const fix = tried(subject, rule).fix?.concat(readsOnlySummaries && isLlama ? [RESTORE] : []);
    const message = 'The reasoning comes only as `reasoning_text`. Clients that read summaries will not see it.';
    return [{ severity: readsOnlySummaries ? 'warning' : 'info', message, place: atBlock(first), fix }];
  },
  examples: [
    ['The AI SDK', 'warning', stream, { headers: [['user-agent', 'ai-sdk/openai/3']], becomes: summaries }],
    ['A whole reply', 'info', whole({ status: 'completed', output: [raw] })],
    ['Codex', null, stream, { headers: [['user-agent', 'codex_exec/0.1']] }],
  ],
});

export const rawReasoning = faultOf(check);
