import { defineReplyRule, mends } from '../../../faults/define/reply-check';
import { chunk } from '../../../faults/examples/replies';
import { isPlainStop } from '../../../faults/streams/support/finish-reasons';
import { asArray, asString } from '../../../model/json';
import { type ChoiceEditor, editChoices } from './edit-choices';
import { fieldWithReasoning, reasoningIn } from './reasoning-fields';

function answering(): ChoiceEditor {
  let reasoning = '';
  let hasAnswer = false;
  return {
    see(delta, finish) {
      const { content, refusal, tool_calls, function_call } = delta;
      hasAnswer ||= Boolean(
        (asString(content)?.trim() ?? content) || refusal || asArray(tool_calls)[0] || function_call,
      );
      if (hasAnswer) return undefined;
      const field = fieldWithReasoning(delta);
      if (field) reasoning += reasoningIn(delta, field);
      hasAnswer = reasoning !== '' && isPlainStop(finish ?? null);
      return hasAnswer ? [{ ...delta, content: reasoning }] : undefined;
    },
  };
}

const thought = chunk({ reasoning_content: 'It is 8080.' });

export const answerInReasoning = defineReplyRule({
  id: 'answer-with-reasoning',
  title: 'Send the reasoning as the answer when there is no other',
  description:
    "For a server whose reasoning parser takes all of the model's words. A reply that stops by itself with only " +
    'reasoning gets that as its content too. Lossy: it may have been no answer.',
  group: 'Reasoning',
  apis: ['chat'],
  safety: 'lossy',
  reply: (reply) => editChoices(reply, answering),
  examples: [
    mends('Only reasoning', 'chat', [thought, chunk({}, 'stop')], [thought, chunk({ content: 'It is 8080.' }, 'stop')]),
    mends('An answer follows', 'chat', [thought, chunk({ content: '8080' }, 'stop')], null),
    mends('The limit cut it off', 'chat', [thought, chunk({}, 'length')], null),
  ],
});
