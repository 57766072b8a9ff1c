import { answerInReasoning } from '../../apis/chat/faults/answer-in-reasoning';
import { isReasoning, wordsOf } from '../../model/block';
import { defineCheck } from '../define';
import { completion } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { markupStart } from '../streams/support/call-markup';
import { tried } from '../streams/support/trial';
import { atEnd, endedAnswerOf } from '../support/answer';

/** The model ended the turn itself. A limit or a filter has a finding of its own. */
const OWN_ENDING = /^(stop|end_turn|completed|stop_sequence|eos|tool_calls|tool_use)$/i;

const THOUGHT = { type: 'thinking', thinking: 'The answer is 8080.', signature: '' };
const inChat = (content: string, reason: string): ExampleReply => ({
  body: completion({ content, reasoning_content: THOUGHT.thinking }, reason),
});

export const reasoningOnlyReply = defineCheck({
  id: 'reasoning-only-reply',
  title: 'A turn with only reasoning',
  description: 'The model reasoned, and ended its turn with no text and no tool call.',
  affects: 'Agents stop in silence, or pass back an empty message that the next request is refused for.',
  run(subject) {
    const answer = endedAnswerOf(subject);
    const { blocks = [], finishReason } = answer?.reply.choices[0] ?? {};
    const saysMore = blocks.some((block) => (block.kind === 'text' ? block.text.trim() : !isReasoning(block)));
    if (!answer || saysMore || !blocks.some(isReasoning) || !OWN_ENDING.test(finishReason ?? '')) return [];
    const message =
      'The reply has reasoning, but no text and no tool call. If the answer is inside the reasoning, the server missed its end: check its chat template and reasoning parser.';
    // A call that the server missed is no answer, and has a finding of its own.
    const hasCall = blocks.some((block) => markupStart(wordsOf(block)) >= 0);
    const fix = hasCall ? undefined : tried(subject, answerInReasoning).fix;
    return [{ severity: 'warning', message, place: atEnd(answer), fix }];
  },
  examples: {
    'Only white space follows': { reply: inChat('\n\n', 'stop'), finds: 'warning' },
    'A thinking block alone': {
      api: 'anthropic',
      reply: { body: { type: 'message', content: [THOUGHT], stop_reason: 'end_turn' } },
      finds: 'warning',
      unrepairable: true,
    },
    'The limit cut it off': { reply: inChat('', 'length') },
    'An answer follows': { reply: inChat('8080.', 'stop') },
  },
});
