import { asObject } from '../../model/json';
import { completion } from '../../rules/replies/support/example-parts';
import { MODEL_APIS } from '../../rules/rule';
import type { Check } from '../check';
import { isFiltered, isMalformed } from './support/finish-reasons';
import { answerOf, atEnd } from './support/subject';

export const replyWithheld: Check = {
  id: 'reply-withheld',
  title: 'A blocked prompt or a filtered reply',
  description:
    'The status is 200, but the provider blocked the prompt, stopped the reply, or discarded a malformed call.',
  affects: 'Agents that do not read the finish reason show an empty or partial answer, with no explanation.',
  apis: MODEL_APIS,
  run(subject) {
    const answer = answerOf(subject);
    const reason = answer?.reply.choices.find(({ finishReason }) => isFiltered(finishReason))?.finishReason;
    if (!answer || !reason) return [];
    const isBlocked = answer.frames.some(({ json }) => asObject(asObject(json).promptFeedback).blockReason);
    let what = isBlocked ? 'blocked the prompt' : 'stopped the reply with a filter';
    if (isMalformed(reason)) what = 'discarded what the model wrote as invalid';
    return [{ severity: 'warning', message: `The provider ${what} (\`${reason}\`).`, place: atEnd(answer) }];
  },
  examples: [
    {
      title: 'A content filter',
      api: 'chat',
      reply: { body: completion({ content: null }, 'content_filter') },
      finds: 'warning',
      unrepairable: true,
    },
    {
      title: 'A blocked prompt',
      api: 'gemini',
      reply: { events: [{ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }] },
      finds: 'warning',
      says: 'blocked the prompt',
      unrepairable: true,
    },
  ],
};
