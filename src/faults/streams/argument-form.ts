import { asText } from '../../apis/common/content';
import type { Spot } from '../../apis/common/replies/blocks';
import type { Step } from '../../apis/common/replies/mending';
import { mendingOf } from '../../apis/dialects';
import { itemEvents } from '../../apis/responses/item-stream';
import type { Block, ToolCall } from '../../model/block';
import type { Subject } from '../../model/decoded';
import type { Severity } from '../../model/finding';
import { isObject, type JsonObject, pathTo } from '../../model/json';
import { parseExactly } from '../../wire/exact-integers';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import {
  argumentsChunk,
  CREATED,
  callChunk,
  chatCall,
  chunk,
  completed,
  completion,
  finishedCall,
} from '../examples/replies';
import type { ExampleReply, ReplyRewriter, RuleReply, Sign } from '../rule';
import { answerOf, atBlock, blocksOf, quoted } from '../support/answer';
import { repairArgumentJson } from './argument-json';
import { hasFalseOpening, isHalfWritten } from './support/argument-text';
import { callWithArguments } from './support/edit-arguments';
import { endedByItself } from './support/finish-reasons';
import { mendBlocks } from './support/mend-blocks';

const AS_OBJECT: Sign = [
  'error',
  (tool) => `The arguments of ${tool} are an object, where clients expect a string of JSON.`,
];

const AS_TEXT: Sign = ['error', (tool) => `The arguments of ${tool} are a string, where clients expect an object.`];

function writingAsObject(reply: RuleReply): ReplyRewriter {
  return mendBlocks(reply, {
    see({ spots }) {
      for (const spot of spots) {
        const call = spot.role === 'whole' && callWithArguments(spot);
        const value = call && typeof spot.value === 'string' && parseExactly(spot.value || '{}');
        if (!call || !isObject(value)) continue;
        if (spot.value) reply.note?.(AS_TEXT, quoted(call.name));
        spot.becomes = value;
      }
    },
  });
}

function writingAsText(reply: RuleReply): ReplyRewriter {
  const { moreArguments } = mendingOf(reply.request.api);
  /** The first delta of each call that has no arguments so far, and the event that finished it, if one has. */
  const blanks = new Map<Block & ToolCall, { spot: Spot; step: Step; finish?: Step }>();
  const begun = new Set<Block>();
  /** Some bridges open every call with `{}`, and then stream its real arguments. Only the next fragment tells. */
  let suspect: Spot | undefined;

  function seeDelta(step: Step, spot: Spot, call: Block & ToolCall, text: string): void {
    const opens = !begun.has(call);
    begun.add(call);
    if (suspect?.block === call && text.startsWith('{')) suspect.becomes = '';
    if (text && (opens || suspect?.block === call)) suspect = opens && text === '{}' ? spot : undefined;
    if (text) blanks.delete(call);
    else if (opens) blanks.set(call, { spot, step });
  }

  function see(step: Step, spot: Spot): void {
    const call = callWithArguments(spot);
    const { finishReason } = spot.choice;
    if ((spot.role === 'finish' && finishReason) || spot.block?.kind === 'text') suspect = undefined;
    if (spot.role === 'finish' && endedByItself(finishReason)) {
      for (const blank of blanks.values()) if (blank.spot.choice === spot.choice) blank.finish ??= step;
    }
    if (!call) return;
    const text = asText(spot.value);
    if (text && text !== spot.value) {
      reply.note?.(AS_OBJECT, call.name ? quoted(call.name) : 'a tool');
      spot.becomes = text;
    }
    if (spot.role === 'delta' && moreArguments) seeDelta(step, spot, call, text.trim());
    if (spot.role === 'delta') return;
    const isOver = finishReason ? endedByItself(finishReason) : reply.streamed || call.closed;
    // An empty copy of arguments that came in deltas is a loss, and not a call without arguments.
    if (isOver && !call.arguments.trim() && spot.holder.status !== 'incomplete') spot.becomes = '{}';
  }

  const rewriter = mendBlocks(reply, {
    see(step) {
      for (const spot of step.spots) see(step, spot);
    },
    // Some servers give a finish reason with every chunk, so only the end of the stream shows that a call has no arguments.
    waits: () => suspect !== undefined || (blanks.size > 0 && [...blanks.values()].some(({ finish }) => finish)),
    end() {
      for (const [call, { spot, step, finish }] of blanks) {
        if (!finish || !call.name || !endedByItself(spot.choice.finishReason)) continue;
        const path = pathTo(step.event, spot.holder);
        if (finish === step) spot.becomes = '{}';
        else if (moreArguments && path) finish.before.push(moreArguments(step.event, path, '{}'));
      }
      blanks.clear();
      suspect = undefined;
    },
  });
  return { ...rewriter, inPlace: false };
}

const [called, limit] = [chunk({}, 'tool_calls'), chunk({}, 'length')];
const opening = (text: string): JsonObject => callChunk(0, 'a', 'read', text);
const calling = (text: string): JsonObject[] => [opening(text), called];
const message = (args: string | JsonObject): ExampleReply =>
  whole(completion({ tool_calls: [chatCall('a', 'read', args)] }, 'tool_calls'));
const response = (args: string | JsonObject): ExampleReply =>
  whole({ status: 'completed', output: [finishedCall('read', args)] });
const line = (args: string | JsonObject): ExampleReply =>
  whole({ message: { tool_calls: [{ function: { name: 'read', arguments: args } }] }, done: true });
const real = argumentsChunk(0, '{"n":1}');

const rule = defineReplyRule({
  id: 'repair-tool-arguments',
  title: "Send tool arguments in their API's form",
  description:
    'Turns arguments sent as an object into a string, or the other way round where the API has an object. On Chat ' +
    'Completions and Responses it gives {} to a call that ends normally with none. ' +
    'It drops a {} that opens a call whose real arguments follow. Arguments that were cut off stay as they are.',
  group: 'Tools',
  reply: (reply) => (mendingOf(reply.request.api).argumentsAreText ? writingAsText(reply) : writingAsObject(reply)),
});

function misshapen(subject: Subject, call: Block & ToolCall): Report[] {
  const found = (severity: Severity, what: string, repair = rule): Report[] => [
    {
      severity,
      message: `The call of ${quoted(call.name)} ${what}`,
      place: atBlock(call),
      fix: tried(subject, repair).fix,
    },
  ];
  const text = call.arguments.trim();
  if (hasFalseOpening(text)) return found('error', 'has `{}` in front of its arguments, so they do not parse.');
  if (!text) return found('warning', 'ends with empty arguments, which are not JSON. No arguments is `{}`.');
  if (text.startsWith('{') || isHalfWritten(text)) return [];
  return found('warning', `has the arguments ${quoted(text)}, which are JSON but not an object.`, repairArgumentJson);
}

const bare = finishedCall('clock', '');
const legacy = [chunk({ function_call: { name: 'clock', arguments: '' } }), chunk({}, 'function_call')];

const check = defineReplyCheck({
  id: 'tool-arguments-not-text',
  title: 'Arguments in the wrong form',
  description: 'The arguments of a call must be one JSON object, which Chat Completions and Responses put in a string.',
  affects: 'Clients fail to parse them, and some servers refuse the call when it is passed back.',
  rule,
  run(subject) {
    if (blocksOf(subject, 'tool_call').length === 0) return [];
    if (!mendingOf(subject.api).argumentsAreText) return tried(subject, rule).reports({ AS_TEXT });
    const finished = (answerOf(subject)?.reply.choices ?? []).filter(({ finishReason }) => endedByItself(finishReason));
    const calls = finished.flatMap(({ blocks }) => blocks.filter((block) => block.kind === 'tool_call'));
    const reports = calls.flatMap((call) => (!call.style && call.name ? misshapen(subject, call) : []));
    return [...tried(subject, rule).reports({ AS_OBJECT }), ...reports];
  },
  examples: [
    ['An object', 'error', message({ n: 1 }), { becomes: message('{"n":1}') }],
    ['An object in a Response', 'error', response({ n: 1 }), { api: 'responses' }],
    ['Empty', 'warning', calling(''), { becomes: [opening(''), argumentsChunk(0, '{}'), called] }],
    ['Empty in a Response', 'warning', response(''), { api: 'responses', becomes: response('{}') }],
    [
      'Empty in a Responses stream',
      'warning',
      [CREATED, ...itemEvents(bare, 0), completed(bare)],
      { api: 'responses' },
    ],
    ['Empty in a legacy call', 'warning', legacy],
    ['A placeholder in front', 'error', [opening('{}'), real, called], { becomes: [opening(''), real, called] }],
    ['null', 'warning', message('null')],
    ['A string on Ollama', 'error', line('{"n":1}'), { api: 'ollama', becomes: line({ n: 1 }) }],
    ['Encoded twice', 'warning', message('"{}"')],
    ['Cut off', null, [opening(''), limit], { becomes: null }],
  ],
});

export const argumentForm = faultOf(check);
