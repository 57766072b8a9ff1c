import { defineReplyCheck, defineReplyRule, faultOf, tried } from '../../../faults/define/reply-check';
import { edited } from '../../../faults/events';
import { chunk, DONE } from '../../../faults/examples/replies';
import type { Sign } from '../../../faults/rule';
import { answerOf } from '../../../faults/support/answer';
import { asArray, asObject, isObject } from '../../../model/json';
import { copy, set } from '../../../wire/edit';

const IN_CHOICE: Sign = ['warning', () => 'The usage comes only inside a choice, where clients do not look for it.'];

const usage = { prompt_tokens: 12, completion_tokens: 3, total_tokens: 15 };
const text = chunk({ content: 'Hi' });
const LAST = { choices: [{ index: 0, delta: {}, finish_reason: 'stop', usage }] };

const rule = defineReplyRule({
  id: 'lift-choice-usage',
  title: 'Copy the usage out of the choice',
  description: "A chunk whose only choice holds the token counts also gets them in the chunk's own `usage`.",
  apis: ['chat'],
  reply: ({ note }) => ({
    event(event) {
      const json = asObject(event.json);
      const choices = asArray(json.choices);
      if (json.usage || choices.length !== 1 || !isObject(asObject(choices[0]).usage)) return undefined;
      note?.(IN_CHOICE);
      return [edited(event, [set(['usage'], copy(['choices', 0, 'usage']))])];
    },
  }),
});

const check = defineReplyCheck({
  id: 'usage-inside-choice',
  title: 'The usage is inside a choice',
  description: 'The server reports its token counts in the last choice, and nowhere else.',
  affects: 'With Kimi, agents show no usage, and those that compact by it never do.',
  rule,
  run(subject) {
    const frames = answerOf(subject)?.frames ?? [];
    return frames.some(({ json }) => asObject(json).usage) ? [] : tried(subject, rule).reports({ IN_CHOICE });
  },
  examples: [
    ['Only in the choice', 'warning', [text, LAST, DONE], { becomes: [text, { ...LAST, usage }, DONE] }],
    ['Also in a chunk of its own', null, [text, LAST, { choices: [], usage }, DONE]],
  ],
});

export const choiceUsage = faultOf(check);
