import { isDone } from '../../apis/common/replies/events';
import { apisWith, mendingOf } from '../../apis/dialects';
import { asObject, type JsonObject } from '../../model/json';
import { utf8 } from '../../wire/text';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chunk, completion, DONE, messageItem } from '../examples/replies';
import { type ExampleReply, MODEL_APIS } from '../rule';
import { atEnd, endedAnswerOf, quoted, requestOf } from '../support/answer';
import { asJsonObject } from './argument-json';
import { surfaceErrors } from './errors';
import { isClients, isHalfWritten } from './support/argument-text';
import { isLimit, withholding } from './support/finish-reasons';
import { mendBlocks } from './support/mend-blocks';

/** Models spend a few tokens on saying nothing. */
const MORE_THAN_AN_END = 10;

const silent = completion({ content: '' });
const hopeless = { unrepairable: true };

const empty = defineReplyCheck({
  id: 'empty-reply',
  title: 'An empty 200',
  description: 'The server reports success, and sends no body or a reply with nothing in it.',
  affects: 'Agents end their turn in silence, or pass back an empty message that the next request is refused for.',
  run(subject): Report[] {
    const answer = endedAnswerOf(subject);
    const { method } = subject.capture.request;
    if (!answer || answer.problem || (method !== 'POST' && subject.capture.transport !== 'websocket')) return [];
    const place = atEnd(answer);
    if (!answer.frames.some(({ data }) => data?.trim() && !isDone(data))) {
      const stray = answer.frames.map(({ bytes }) => utf8(bytes).trim()).find((text) => /^(?!:|data:)./.test(text));
      const what = stray ? `the stream holds only ${quoted(stray)}` : 'the body is empty: it has no reply in it';
      const fix = stray ? undefined : tried(subject, surfaceErrors).fix;
      return [{ severity: 'error', message: `The status is 200, but ${what}.`, place, fix }];
    }
    const { generate, background } = requestOf(subject);
    const [{ blocks, finishReason }] = answer.reply.choices;
    const isExplained =
      withholding(finishReason) || isLimit(finishReason) || /^(un)?load$|cancelled/.test(finishReason ?? '');
    if (blocks.length > 0 || !answer.reply.terminated || isExplained || generate === false || background) return [];
    // InvokeModel also serves models that answer with no text, and an ARN does not say which.
    if (!finishReason && /\/invoke$/.test(subject.capture.request.url)) return [];
    const written = answer.reply.usage?.output ?? 0;
    if (written >= MORE_THAN_AN_END) {
      const message = `The reply is empty, though the model wrote ${written} tokens. The server could not parse them, most often a malformed tool call, and dropped them.`;
      return [{ severity: 'warning', message, place }];
    }
    // A model may choose to say nothing. A reply that does not even finish was not that.
    const severity = finishReason ? 'info' : 'warning';
    return [{ severity, message: 'The reply has no text, no reasoning and no tool call.', place }];
  },
  examples: [
    ['No bytes', 'error', []],
    ['No bytes, labelled as JSON', 'error', { events: [], headers: [['content-type', 'application/json']] }],
    ['[DONE] alone', 'error', [DONE]],
    ['Words that are no event', 'error', ['no healthy backend'], { ...hopeless, says: 'no healthy backend' }],
    ['An embedding', null, whole({ embedding: [1] }), { api: 'bedrock', url: '/model/arn/invoke' }],
    ['No choices', 'warning', whole({ choices: [] }), hopeless],
    ['No content', 'info', whole(silent), hopeless],
    ['Tokens that were dropped', 'warning', whole({ ...silent, usage: { completion_tokens: 40 } }), hopeless],
  ],
});

const counting = (output_tokens: number): ExampleReply =>
  whole({ status: 'completed', output: [messageItem('Half a')], usage: { input_tokens: 9, output_tokens } });
const limited = { api: 'responses', request: { max_output_tokens: 16 } } as const;

const reportCutCalls = defineReplyRule({
  id: 'report-cut-calls',
  title: 'Say that the limit cut a call off',
  description:
    'For a server that reports a call as finished when the token limit has cut its arguments. Where they stop in the ' +
    "middle, the finish reason becomes the API's word for the limit.",
  group: 'Tools',
  apis: apisWith('limitReason'),
  reply: (reply) =>
    mendBlocks(reply, {
      see({ spots }) {
        for (const spot of spots) {
          const last = spot.role === 'finish' ? spot.choice.choice.blocks.findLast(isClients) : undefined;
          const isCut = last && !last.style && isHalfWritten(asJsonObject(last.arguments));
          if (isCut && /^(stop|end_turn|tool_\w+)$/.test(String(spot.value)))
            spot.becomes = mendingOf(reply.request.api).limitReason;
        }
      },
    }),
});

const cutCall = (reason: string): (JsonObject | string)[] => [
  callChunk(0, 'a', 'run', '{"command":"rm -r bu'),
  { ...chunk({}, reason), usage: { completion_tokens: 16 } },
  DONE,
];

const cutByLimit = defineReplyCheck({
  id: 'output-cut-by-limit',
  title: 'Output cut by the token limit',
  description: 'The model was stopped before it had finished. Some servers report such a reply as completed.',
  affects: 'The agent goes on from half an answer.',
  rule: reportCutCalls,
  apis: MODEL_APIS,
  run(subject): Report[] {
    const answer = endedAnswerOf(subject);
    if (!answer?.reply.terminated) return [];
    const { choices, usage } = answer.reply;
    const place = atEnd(answer);
    const limit = subject.request.prompt?.generation.maxTokens;
    const cut = choices.find(({ finishReason }) => isLimit(finishReason) || finishReason === 'incomplete');
    const saysCompleted = answer.frames.slice(-3).some(({ json }) => asObject(json).type === 'response.completed');
    if (cut && !saysCompleted) {
      const hasAnswer = cut.blocks.some((block) => block.kind !== 'reasoning');
      const message = `The token limit${limit ? ` of ${limit}` : ''} stopped the reply${hasAnswer ? '' : ' before any answer'} (\`${cut.finishReason}\`).`;
      return [{ severity: 'info', message, place }];
    }
    if (cut) {
      const message =
        'The reply was cut short, yet its last event is `response.completed`. Codex does not look at the status in it.';
      return [{ severity: 'warning', message, place }];
    }
    // Reasoning does not count against the limit everywhere, so only a count that meets it exactly is evidence.
    if (!limit || usage?.output !== limit || choices.length > 1) return [];
    const message = `The reply used all ${limit} output tokens, so it was probably cut off, yet the server reports \`${choices[0].finishReason}\`.`;
    return [{ severity: 'warning', message, place, fix: tried(subject, reportCutCalls).fix }];
  },
  unrepairable: true,
  examples: [
    ['Reported', 'info', whole(completion({ content: 'Half a' }, 'length'))],
    ['Reported as completed', 'warning', counting(16), { ...limited, says: 'all 16 output tokens' }],
    [
      'Reported as a finished call',
      'warning',
      cutCall('tool_calls'),
      { request: { max_tokens: 16 }, becomes: cutCall('length'), unrepairable: false },
    ],
    ['Under the limit', null, counting(15), limited],
  ],
});

export const shortReply = faultOf(empty, cutByLimit);
