import { asText } from '../../apis/common/content';
import type { Spot } from '../../apis/common/replies/blocks';
import type { Step } from '../../apis/common/replies/mending';
import { apisWith, mendingOf } from '../../apis/dialects';
import { itemEvents } from '../../apis/responses/item-stream';
import type { Block, ToolCall } from '../../model/block';
import type { Subject } from '../../model/decoded';
import type { Severity } from '../../model/finding';
import { isObject, type JsonObject, parseJson, pathTo } from '../../model/json';
import { mapStretches, Nesting } from '../../wire/json-scanner';
import type { Report } from '../check';
import { defineReplyCheck, mends, whole } from '../define/reply-check';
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
import type { Fault } from '../fault';
import {
  defineRule,
  type ExampleReply,
  MODEL_APIS,
  type ReplyRewriter,
  type Rule,
  type RuleReply,
  type Sign,
} from '../rule';
import { answerOf, atBlock, blocksOf, endedAnswerOf, quoted } from '../support/answer';
import { isHalfWritten } from './support/argument-text';
import { declaredTools } from './support/declared-tools';
import { callWithArguments, editArguments } from './support/edit-arguments';
import { endedByItself } from './support/finish-reasons';
import { mendBlocks } from './support/mend-blocks';
import { tried } from './support/trial';

const AS_OBJECT: Sign = [
  'error',
  (tool) => `The arguments of ${tool} are an object, where clients expect a string of JSON.`,
];

/** Whole arguments, behind a `{}` with which the server opened the call. */
const hasFalseOpening = (text: string): boolean => /^\{\}\s*\{/.test(text) && !isHalfWritten(text.slice(2));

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
    if (spot.role === 'finish' || spot.block?.kind === 'text') suspect = undefined;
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
const real = argumentsChunk(0, '{"n":1}');

const toText = defineRule({
  id: 'repair-tool-arguments',
  title: 'Send tool arguments as a JSON string',
  description:
    'Turns arguments sent as an object into a string, and gives {} to a call that ends normally with none. ' +
    'It drops a {} that opens a call whose real arguments follow. Arguments that were cut off stay as they are.',
  group: 'Tools',
  apis: apisWith('argumentsAreText'),
  safety: 'safe',
  reply: writingAsText,
  examples: [
    mends('A streamed call without arguments', 'chat', calling(''), [opening(''), argumentsChunk(0, '{}'), called]),
    mends('A call that the token limit cut off', 'chat', [opening(''), limit], null),
    mends('A placeholder before the real arguments', 'chat', [opening('{}'), real], [opening(''), real]),
    mends('An object', 'chat', message({ n: 1 }), message('{"n":1}')),
    mends('A Responses call', 'responses', response(''), response('{}')),
  ],
});

/** What JSON does not allow in a string: a control character, or a backslash that begins no escape. */
const UNESCAPED = /(\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))|\\(')|[\\\p{Cc}]/gu;
const STRAY_ENDING = /^(\s|[}\]]|<[^<>]*>)*$/;

const escaped = (text: string): string =>
  text.replace(UNESCAPED, (found, valid, apostrophe) => valid ?? apostrophe ?? JSON.stringify(found).slice(1, -1));

/** The object that the text was meant to be, or the text itself. Nothing is ever added to its end. */
export function asJsonObject(text: string): string {
  const json = parseJson(text);
  if (json !== undefined) return typeof json === 'string' && isObject(parseJson(json)) ? json : text;
  const bytes = Buffer.from(mapStretches(text, (stretch, isString) => (isString ? escaped(stretch) : stretch)));
  const end = new Nesting().findEnd(bytes, 0);
  const mended = bytes.toString('utf8', 0, Math.max(end, 0));
  return isObject(parseJson(mended)) && STRAY_ENDING.test(bytes.toString('utf8', end)) ? mended : text;
}

const asJson = defineRule({
  id: 'repair-argument-json',
  title: 'Make arguments that are nearly JSON parse',
  description:
    'Escapes raw line ends and stray backslashes inside strings, drops a stray bracket or tag after the object, and ' +
    'unwraps an object that was encoded twice. Lossy: a stray backslash is taken to stand for itself. Arguments that ' +
    'were cut off stay as they are.',
  group: 'Tools',
  apis: MODEL_APIS,
  safety: 'lossy',
  reply: (reply) =>
    editArguments(reply, (tool) => {
      const isFreeform = declaredTools(reply).some(({ name, type }) => name === tool && type === 'custom');
      return isFreeform ? undefined : { inText: asJsonObject };
    }),
  examples: [
    mends(
      'A raw line end and a regular expression',
      'chat',
      calling('{"code":"a\n\\d"}'),
      calling('{"code":"a\\n\\\\d"}'),
    ),
    mends('A brace too many', 'responses', response('{"n":1}}'), response('{"n":1}')),
    mends('Cut off', 'chat', [opening('{"code":"a\n'), limit], null),
  ],
});

function misshapen(subject: Subject, call: Block & ToolCall): Report[] {
  const found = (severity: Severity, what: string, rule: Rule): Report[] => [
    {
      severity,
      message: `The call of ${quoted(call.name)} ${what}`,
      place: atBlock(call),
      fix: tried(subject, rule).fix,
    },
  ];
  const text = call.arguments.trim();
  if (hasFalseOpening(text)) return found('error', 'has `{}` in front of its arguments, so they do not parse.', toText);
  if (!text) return found('warning', 'ends with empty arguments, which are not JSON. No arguments is `{}`.', toText);
  if (text.startsWith('{') || isHalfWritten(text)) return [];
  return found('warning', `has the arguments ${quoted(text)}, which are JSON but not an object.`, asJson);
}

const bare = finishedCall('clock', '');
const legacy = [chunk({ function_call: { name: 'clock', arguments: '' } }), chunk({}, 'function_call')];

const notText = defineReplyCheck({
  id: 'tool-arguments-not-text',
  title: 'Arguments in the wrong form',
  description: 'The arguments of a call must be a string that holds one JSON object.',
  affects: 'Clients fail to parse them, and some servers refuse the call when it is passed back.',
  apis: toText.apis,
  run(subject) {
    if (blocksOf(subject, 'tool_call').length === 0) return [];
    const finished = (answerOf(subject)?.reply.choices ?? []).filter(({ finishReason }) => endedByItself(finishReason));
    const calls = finished.flatMap(({ blocks }) => blocks.filter((block) => block.kind === 'tool_call'));
    const reports = calls.flatMap((call) => (!call.style && call.name ? misshapen(subject, call) : []));
    return [...tried(subject, toText).reports({ AS_OBJECT }), ...reports];
  },
  examples: [
    ['An object', 'error', message({ n: 1 })],
    ['An object in a Response', 'error', response({ n: 1 }), { api: 'responses' }],
    ['Empty', 'warning', calling('')],
    [
      'Empty in a Responses stream',
      'warning',
      [CREATED, ...itemEvents(bare, 0), completed(bare)],
      { api: 'responses' },
    ],
    ['Empty in a legacy call', 'warning', legacy],
    ['A placeholder in front', 'error', [opening('{}'), real, called]],
    ['Encoded twice', 'warning', message('"{}"')],
    ['Cut off', null, [opening(''), limit]],
  ],
});

const inBackground = whole({ status: 'in_progress', output: [finishedCall('shell', '{"comm')] });

const broken = defineReplyCheck({
  id: 'tool-arguments-broken',
  title: 'Arguments that are cut off or not JSON',
  description: 'The arguments of a call do not parse. Nothing completes them, since the agent would run another call.',
  affects: 'The agent cannot run the call, and many servers refuse it when it is passed back.',
  run(subject) {
    const calls = endedAnswerOf(subject) ? blocksOf(subject, 'tool_call') : [];
    const hasOwnFinding = (text: string): boolean => notText.apis.includes(subject.api) && hasFalseOpening(text);
    return calls
      .filter(({ style, arguments: text }) => !style && isHalfWritten(text) && !hasOwnFinding(text))
      .map((call) => {
        const isWhole = asJsonObject(call.arguments) !== call.arguments;
        const what = isWhole
          ? 'are not valid JSON: the model left a character unescaped, or wrote on after their end'
          : `are not complete JSON. They end with ${quoted(call.arguments.slice(-40))}`;
        const fix = isWhole ? tried(subject, asJson).fix : undefined;
        return {
          severity: 'error',
          message: `The arguments of ${quoted(call.name)} ${what}.`,
          place: atBlock(call),
          fix,
        };
      });
  },
  examples: [
    ['Cut by the token limit', 'error', [opening('{"command":"git cl'), limit], { says: 'git cl', unrepairable: true }],
    ['A raw line end', 'error', calling('{"text":"a\nb"}'), { says: 'unescaped' }],
    ['Still being written in the background', null, inBackground, { api: 'responses' }],
    ['Still streaming', null, [opening('{"comm')], { capture: { outcome: 'open' } }],
  ],
});

export const argumentForm: Fault = { checks: [notText, broken], rules: [toText, asJson] };
