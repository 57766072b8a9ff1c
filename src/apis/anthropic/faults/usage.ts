import { defineReplyCheck, defineReplyRule, faultOf, whole } from '../../../faults/define/reply-check';
import { MESSAGE, MESSAGE_END, MESSAGE_START, refusing } from '../../../faults/examples/replies';
import type { ExampleReply, Sign } from '../../../faults/rule';
import { editPayloads } from '../../../faults/streams/support/payloads';
import { shortfalls } from '../../../faults/streams/support/shortfalls';
import { atFrame, endedAnswerOf } from '../../../faults/support/answer';
import { asArray, asObject, type JsonObject } from '../../../model/json';
import { byType, countOr } from '../../common/replies/template';

const MISSING: Sign = ['error', (type) => `\`${type}\` lacks its \`usage\`, or a token count in it.`];

const OUTPUT = { output_tokens: countOr('completion_tokens') };
const BOTH = { input_tokens: countOr('prompt_tokens'), ...OUTPUT };

const schema = byType({
  message: { usage: BOTH },
  message_start: { message: { usage: BOTH } },
  // A `message_delta` overwrites the input count, so it gets one only if the server gave it under another name.
  message_delta: { usage: ({ given }) => (typeof asObject(given).prompt_tokens === 'number' ? BOTH : OUTPUT) },
});

const NONE = { input_tokens: 0, output_tokens: 0 };
const foreign = { prompt_tokens: 40 };
const starting = (usage?: JsonObject): JsonObject => ({ type: 'message_start', message: { ...MESSAGE, usage } });
const ending = (usage: JsonObject): JsonObject => ({ ...MESSAGE_END[0], usage });
const counting = (input_tokens: number, output_tokens: number, block: JsonObject): ExampleReply =>
  whole({ ...MESSAGE, content: [block], usage: { input_tokens, output_tokens } });

const rule = defineReplyRule({
  id: 'fill-anthropic-usage',
  title: 'Fill in missing Messages usage',
  description:
    'Adds the usage that Messages clients read without checking. Counts that a bridge left under their OpenAI names ' +
    'are carried over. Others are 0, which stops the crash but cannot tell the client when to compact.',
  apis: ['anthropic'],
  reply: ({ request, note }) =>
    editPayloads((payload) => {
      const found = shortfalls(payload, schema, request);
      if (found.length > 0) note?.(MISSING, String(payload.type));
      return found.map(({ edit }) => edit);
    }),
});

const missing = defineReplyCheck({
  id: 'anthropic-usage-missing',
  title: 'Messages usage that is missing',
  description: 'Clients read the token counts without checking.',
  affects: 'Claude Code and the Anthropic SDKs crash on a missing count.',
  rule,
  signs: { MISSING },
  examples: [
    ['No usage in message_start', 'error', [starting(), ...MESSAGE_END], { becomes: [starting(NONE), ...MESSAGE_END] }],
    [
      'OpenAI names at the end',
      'error',
      [ending(foreign)],
      { becomes: [ending({ ...foreign, ...NONE, input_tokens: 40 })] },
    ],
    ['No usage in a whole message', 'error', whole(MESSAGE)],
    ['Real counts', null, [MESSAGE_START, ...MESSAGE_END]],
  ],
});

const text = { type: 'text', text: 'Yes.' };
const fromCode = { type: 'tool_use', id: 'a', name: 'read', input: {}, caller: { type: 'code_execution' } };

const zero = defineReplyCheck({
  id: 'anthropic-usage-zero',
  title: 'Messages usage that counts no input',
  description: 'Clients decide from the count of input tokens when to compact.',
  affects: 'Claude Code never compacts.',
  apis: rule.apis,
  run(subject) {
    const { reply, frames } = endedAnswerOf(subject) ?? {};
    if (!reply?.terminated || reply.usage?.input !== 0) return [];
    // Nothing is counted for a refused prompt, for a compaction, or for a call made by the server's own code.
    const first = asObject(frames?.[0]?.json);
    const resumesCode = asArray(asObject(first.message ?? first).content).some((block) => asObject(block).caller);
    if (!reply.usage.output && (/^(refusal|compaction)$/.test(reply.choices[0].finishReason ?? '') || resumesCode))
      return [];
    const message = 'The reply counts 0 input tokens, so the client cannot tell how full the context is.';
    return [{ severity: 'warning', message, place: atFrame(0) }];
  },
  unrepairable: true,
  examples: [
    ['A count of 0', 'warning', counting(0, 2, text)],
    ["A call from the server's own code", null, counting(0, 0, fromCode)],
    ['A real count', null, counting(12, 2, text)],
  ],
});

const url = '/v1/messages/count_tokens?beta=true';

const uncounted = defineReplyCheck({
  id: 'count-tokens-missing',
  title: 'The server cannot count tokens',
  description: 'The server has no /v1/messages/count_tokens.',
  affects: 'Claude Code has to estimate how full the context is, and may compact too late.',
  apis: ['http'],
  run({ capture }) {
    const status = (capture.delivered ?? capture.response)?.status ?? 0;
    if (!/\/messages\/count_tokens(\?|$)/.test(capture.request.url) || ![404, 405, 501].includes(status)) return [];
    const message = `The server answers ${status} on \`count_tokens\`: it has no such route.`;
    return [{ severity: 'warning', message }];
  },
  unrepairable: true,
  examples: [
    ['Ollama', 'warning', refusing('page not found', 404), { url }],
    ['A count', null, whole({ input_tokens: 12 }), { url }],
  ],
});

export const anthropicUsage = faultOf(missing, zero, uncounted);
