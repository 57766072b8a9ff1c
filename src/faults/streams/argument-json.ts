import { mendingOf } from '../../apis/dialects';
import { isObject, type JsonObject, parseJson } from '../../model/json';
import { mapStretches, Nesting } from '../../wire/json-scanner';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chunk, finishedCall } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { atBlock, quoted } from '../support/answer';
import { hasCumulativeArguments } from './cumulative-deltas';
import { finishedCalls, hasFalseOpening, isHalfWritten } from './support/argument-text';
import { declaredTools } from './support/declared-tools';
import { editArguments } from './support/edit-arguments';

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

export const repairArgumentJson = defineReplyRule({
  id: 'repair-argument-json',
  title: 'Make arguments that are nearly JSON parse',
  description:
    'Escapes raw line ends and stray backslashes inside strings, drops a stray bracket or tag after the object, and ' +
    'unwraps an object that was encoded twice. Lossy: a stray backslash is taken to stand for itself. Arguments that ' +
    'were cut off stay as they are.',
  group: 'Tools',
  safety: 'lossy',
  reply: (reply) =>
    editArguments(reply, (tool) => {
      const isFreeform = declaredTools(reply).some(({ name, type }) => name === tool && type === 'custom');
      return isFreeform ? undefined : { inText: asJsonObject };
    }),
});

const calling = (text: string, finish = 'tool_calls'): JsonObject[] => [
  callChunk(0, 'a', 'read', text),
  chunk({}, finish),
];
const response = (text: string, status = 'completed'): ExampleReply =>
  whole({ status, output: [finishedCall('read', text)] });

const check = defineReplyCheck({
  id: 'tool-arguments-broken',
  title: 'Arguments that are cut off or not JSON',
  description: 'The arguments of a call do not parse. Nothing completes them, since the agent would run another call.',
  affects: 'The agent cannot run the call, and many servers refuse it when it is passed back.',
  rule: repairArgumentJson,
  run: (subject) =>
    finishedCalls(subject).flatMap((call) => {
      const text = call.arguments;
      // A false opening and cumulative deltas have findings of their own.
      if (!isHalfWritten(text) || (hasFalseOpening(text) && mendingOf(subject.api).argumentsAreText)) return [];
      if (hasCumulativeArguments(subject)) return [];
      const isWhole = asJsonObject(text) !== text;
      const what = isWhole
        ? 'are not valid JSON: the model left a character unescaped, or wrote on after their end'
        : `are not complete JSON. They end with ${quoted(text.slice(-40))}`;
      const message = `The arguments of ${quoted(call.name)} ${what}.`;
      const fix = isWhole ? tried(subject, repairArgumentJson).fix : undefined;
      return [{ severity: 'error', message, place: atBlock(call), fix }];
    }),
  examples: [
    ['Cut off', 'error', calling('{"code":"git\n', 'length'), { says: '"git', unrepairable: true, becomes: null }],
    [
      'A raw line end and a regular expression',
      'error',
      calling('{"code":"a\n\\d"}'),
      { says: 'unescaped', becomes: calling('{"code":"a\\n\\\\d"}') },
    ],
    ['A brace too many', 'error', response('{"n":1}}'), { api: 'responses', becomes: response('{"n":1}') }],
    ['Still being written in the background', null, response('{"comm', 'in_progress'), { api: 'responses' }],
    ['Still streaming', null, [callChunk(0, 'a', 'read', '{"comm')], { capture: { outcome: 'open' } }],
  ],
});

export const argumentJson = faultOf(check);
