import { mendingOf } from '../../apis/dialects';
import { isObject, type Json, type JsonObject, parseJson } from '../../model/json';
import { mapStretches } from '../../wire/json-scanner';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chunk, finishedCall } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { atBlock, quoted } from '../support/answer';
import { hasCumulativeArguments } from './cumulative-deltas';
import { finishedCalls, hasFalseOpening, isHalfWritten } from './support/argument-text';
import { declaredTools } from './support/declared-tools';
import { editArguments } from './support/edit-arguments';
import { readLoosely } from './support/loose-json';

/** A code fence, tags or a label. */
const STRAY_START = /^(\s|```\w*|<[^<>]*>|\w+:(?=\s*\{))*/;
/** Brackets, tags or words, but nothing that may be a further argument. */
const STRAY_ENDING = /^(<[^<>]*>|[^"{:=<])*$/;
/** A server's parser may swallow what comes before the first key. */
const FIRST_KEY = /^"?(?=[\w-]+"\s*:)/;
/** A key or a value that has kept the marks round it, or one of its two tags. */
const MARKED_STRING = /^"(?:<\|\\"\|>(.*)<\|\\"\|>|<arg_\w+>([^<]+)|([^<]*[^<\s])<\/arg_\w+>)"$/s;

/** Whether a value is an earlier state of another, as it is when a server sends the arguments so far again. */
function grewInto(earlier: Json | undefined, later: Json | undefined): boolean {
  if (typeof earlier === 'string') return typeof later === 'string' && later.startsWith(earlier);
  if (!earlier || !later || typeof earlier !== 'object') return earlier === later;
  return Object.entries(earlier).every(([key, value]) => grewInto(value, (later as JsonObject)[key]));
}

/** The object that the text was meant to be, or the text itself. Nothing is ever added to its end. */
export function asJsonObject(text: string): string {
  const json = parseJson(text);
  if (typeof json === 'string' && isObject(parseJson(json))) return json;
  if (/^\s*(null|\[\])\s*$/.test(text)) return '{}';
  if (json !== undefined)
    return /<(\||\/?arg_)/.test(text)
      ? mapStretches(text, (stretch) => stretch.replace(MARKED_STRING, '"$1$2$3"'))
      : text;
  let found = readLoosely(text.replace(STRAY_START, '').replace(FIRST_KEY, '{"'));
  while (found && !STRAY_ENDING.test(found.rest)) {
    const next = readLoosely(found.rest.trimStart());
    found = next && grewInto(parseJson(found.json), parseJson(next.json)) ? next : undefined;
  }
  return found?.json.startsWith('{') ? found.json : text;
}

export const repairArgumentJson = defineReplyRule({
  id: 'repair-argument-json',
  title: 'Make arguments that are nearly JSON parse',
  description:
    "Reads Python's and JavaScript's spellings, escapes raw line ends and stray backslashes, drops fences, tags and " +
    'words round the object, and unwraps one that was encoded twice. Of several states of one object it keeps the ' +
    'last. Lossy: it guesses what was meant. Arguments that were cut off stay as they are.',
  group: 'Tools',
  safety: 'lossy',
  reply: (reply) =>
    editArguments(reply, (tool) => {
      const isFreeform = declaredTools(reply).some(({ name, type }) => name === tool && type === 'custom');
      return isFreeform ? undefined : { inText: asJsonObject };
    }),
});

function faultIn(text: string): string {
  if (!isHalfWritten(text)) return `have a special token or a tag of the model's markup in them: ${quoted(text)}`;
  if (readLoosely(text)?.rest.trimStart().startsWith('{'))
    return 'are several objects in a row: the server repeated them, or merged two calls';
  if (asJsonObject(text) === text) return `are not complete JSON. They end with ${quoted(text.slice(-40))}`;
  return `are not valid JSON: a character is unescaped, a quote or a bracket is wrong, or text stands round them: ${quoted(text)}`;
}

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
      if (!isHalfWritten(text) && (!text.startsWith('{') || asJsonObject(text) === text)) return [];
      // These causes have findings of their own.
      if ((hasFalseOpening(text) && mendingOf(subject.api).argumentsAreText) || hasCumulativeArguments(subject))
        return [];
      const message = `The arguments of ${quoted(call.name)} ${faultIn(text)}.`;
      const fix = asJsonObject(text) === text ? undefined : tried(subject, repairArgumentJson).fix;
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
