import { filled } from '../../apis/common/content';
import { wordsOf } from '../../model/block';
import type { Decoded } from '../../model/decoded';
import { asArray, asObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, faultOf, whole } from '../define/reply-check';
import { anyOf } from '../define/request-check';
import { chunk, completion, refusing } from '../examples/replies';
import { refusalOf } from '../refusals';
import { answerOf, atBlock, atEnd, quoted } from '../support/answer';
import { carriedError } from './support/carried-error';
import { endedByItself, withholding } from './support/finish-reasons';

export const MODELS_DOING = "That is the model's doing, not the request's.";

/** How servers say that they could not read, or would not pass, what their own model wrote. */
const WORDINGS = anyOf(
  /\b(tool_use_failed|output_parse_failed|json_validate_failed|failed_generation)\b/,
  /tool call validation failed|failed to (call a function|generate (valid )?json)|but model (called|did not call) a tool/,
  /error parsing tool call|failed to parse input at pos|invalid diff: |tool.?call.?parser.?error/,
  /harmony.?error|unexpected tokens remaining in message header|while expecting start token/,
  /\bmodel('s)? (produced|generated|emitted|wrote|returned an?|output (is|was|could|did|does))\b.{0,60}(invalid|malformed|unparse?able|does not match|could not be parsed)/,
  /(invalid|malformed|parse|parsing)\b.{0,30}\b(model output|generated (text|output|tool call)|(from|by) the model)/,
);

/** With a 400, llama.cpp says this before the model runs, of how its template opens the answer behind a tool's result. */
export const UNREADABLE_OPENING = /Failed to parse input at pos 0:\s*<\/?think>/;

/** Whether a server's error is about what the model wrote. No change to the request's form can cure that. */
export function isModelsDoing(decoded: Decoded): boolean {
  const { status, text = '' } = refusalOf(decoded) ?? {};
  return WORDINGS.test(text) && !(status === 400 && UNREADABLE_OPENING.test(text));
}

const groq = { message: 'Failed to call a function.', code: 'tool_use_failed', failed_generation: '<function=read' };

const invalid = defineReplyCheck({
  id: 'model-output-invalid',
  title: 'The server could not read what its model wrote',
  description: 'The server took the request, and failed on the output: most often a tool call in the wrong syntax.',
  affects: 'This exchange. Another try may work. If it keeps failing, use another model or a tool parser that fits it.',
  run(subject) {
    if (!isModelsDoing(subject)) return [];
    const words = quoted(refusalOf(subject)?.message ?? '', 300);
    const message = `The model wrote malformed output, which the server could not parse: ${words}. ${MODELS_DOING}`;
    return [{ severity: 'error', message }];
  },
  unrepairable: true,
  examples: [
    ['Groq', 'error', { status: 400, body: { error: groq } }, { says: "the model's doing" }],
    ['Ollama', 'error', refusing('error parsing tool call: raw=\'{"a":\', err=unexpected end of JSON input', 500)],
    ['llama.cpp', 'error', refusing('The model produced output that does not match the expected peg format', 500)],
    ['llama.cpp, on what the model began with', 'error', refusing('Failed to parse input at pos 0: <think>', 500)],
    ['Broken arguments in the history', null, refusing('Failed to parse tool call arguments as JSON', 500)],
  ],
});

/** This much of the same, at the end of a reply that never stopped by itself, is no refrain. */
const LOOP_CHARACTERS = 1000;
const LEAST_TURNS = 8;

function loopIn(text: string): string | undefined {
  const tail = text.slice(-4 * LOOP_CHARACTERS);
  for (let unit = 1; unit * LEAST_TURNS <= tail.length; unit++) {
    const span = Math.max(LOOP_CHARACTERS, unit * LEAST_TURNS);
    if (span <= tail.length && tail.slice(-span).startsWith(tail.slice(unit - span))) return tail.slice(-unit);
  }
  return undefined;
}

const loops = defineReplyCheck({
  id: 'model-loops',
  title: 'The model is stuck in a loop',
  description: 'The reply says the same thing over and over, until a limit or the client ends it.',
  affects: 'The agent waits for minutes and gets no answer. Try a repetition penalty, or a less quantised model.',
  run: (subject) =>
    (answerOf(subject)?.reply.choices ?? []).flatMap(({ blocks, finishReason }): Report[] => {
      const last = blocks.at(-1);
      const unit = last && !endedByItself(finishReason) && loopIn(wordsOf(last));
      if (!unit) return [];
      const message = `The model repeats ${quoted(JSON.stringify(unit).slice(1, -1), 40)} without end. ${MODELS_DOING}`;
      return [{ severity: 'warning', message, place: atBlock(last) }];
    }),
  unrepairable: true,
  examples: [
    ['White space until the limit', 'warning', [chunk({ content: ' \n'.repeat(600) }, 'length')]],
    ['A long rule in an answer that ends', null, [chunk({ content: '='.repeat(1200) }, 'stop')]],
  ],
});

const malformed = { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL', finishMessage: 'read(path=' }] };

const withheld = defineReplyCheck({
  id: 'reply-withheld',
  title: 'A blocked prompt or a withheld reply',
  description:
    'The status is 200, but the provider blocked the prompt, stopped or abandoned the reply, or discarded a malformed call.',
  affects: 'Agents that do not read the finish reason show an empty or partial answer, with no explanation.',
  run(subject) {
    const answer = answerOf(subject);
    const reason = answer?.reply.choices.find(({ finishReason }) => withholding(finishReason))?.finishReason;
    if (!answer || !reason) return [];
    const events = answer.frames.map(({ json }) => asObject(asObject(json).response ?? json));
    const isBlocked = events.some((event) => asObject(event.promptFeedback).blockReason);
    const said = events.map((event) => filled(asObject(asArray(event.candidates)[0]).finishMessage)).find(Boolean);
    const what = `${isBlocked ? 'blocked the prompt' : withholding(reason)} (\`${reason}\`)`;
    const message = `The provider ${what}${said ? `: ${quoted(said, 300)}` : ''}.`;
    const canSurface = answer.frames.some(({ json }) => carriedError(json));
    return [
      {
        severity: 'warning',
        message,
        place: atEnd(answer),
        fix: canSurface ? [{ rule: 'surface-errors' }] : undefined,
      },
    ];
  },
  unrepairable: true,
  examples: [
    [
      'An aborted generation',
      'warning',
      whole(completion({ content: 'Half a' }, 'abort')),
      { says: 'gave up', unrepairable: false },
    ],
    ['A malformed call', 'warning', [malformed], { api: 'gemini', says: 'read(path=' }],
    ['A content filter', 'warning', whole(completion({ content: null }, 'content_filter'))],
    [
      'A blocked prompt',
      'warning',
      [{ promptFeedback: { blockReason: 'SAFETY' } }],
      { api: 'gemini', says: 'blocked' },
    ],
  ],
});

export const modelFailed = faultOf(invalid, loops, withheld);
