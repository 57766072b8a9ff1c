import { defineReplyCheck, defineReplyRule, faultOf, tried } from '../../../faults/define/reply-check';
import { chunk } from '../../../faults/examples/replies';
import type { RuleReply, Sign } from '../../../faults/rule';
import { clientCopes } from '../../../faults/support/answer';
import type { JsonObject } from '../../../model/json';
import { isTextCompletion } from './chunks';
import { type ChoiceEditor, editChoices } from './edit-choices';

const NO_ROLE: Sign = ['info', () => 'No delta of the reply has a `role`.', 'gathersWithHelper'];
const BLANK_ROLE: Sign = ['warning', () => 'A delta has an empty `role`, where only "assistant" is allowed.'];

function filling({ streamed, note }: RuleReply): ChoiceEditor {
  let isGiven = false;
  let isAdded = false;
  return {
    see(delta, finish) {
      isGiven ||= Boolean(delta.role);
      if (finish && streamed && !isGiven) note?.(NO_ROLE);
      if (delta.role === '') note?.(BLANK_ROLE);
      else if (isGiven || isAdded || !(finish || Object.values(delta).some(Boolean))) return undefined;
      isAdded = true;
      return [{ ...delta, role: 'assistant' }];
    },
  };
}

const rule = defineReplyRule({
  id: 'fill-delta-role',
  title: 'Say who is speaking in the first delta',
  description:
    'Adds "role": "assistant" to the first delta of a choice that says something without it, and to any whose role is empty.',
  apis: ['chat'],
  reply: (reply) => (isTextCompletion(reply.request.url) ? null : editChoices(reply, () => filling(reply))),
});

const saying = (first: JsonObject): JsonObject[] => [chunk(first), chunk({ content: 'i' }, 'stop')];

const check = defineReplyCheck({
  id: 'delta-role-missing',
  title: 'A stream that does not give its role',
  description: 'The first delta of each choice should have "role": "assistant".',
  affects:
    'The stream helper of the openai package throws "missing role for choice 0", and the AI SDK refuses an empty one.',
  rule,
  run: (subject) => (clientCopes(subject) ? [] : tried(subject, rule).reports({ NO_ROLE, BLANK_ROLE })),
  examples: [
    ['No role', 'info', saying({ content: 'H' }), { becomes: saying({ content: 'H', role: 'assistant' }) }],
    [
      'An empty role',
      'warning',
      saying({ role: '', content: 'H' }),
      { becomes: saying({ role: 'assistant', content: 'H' }) },
    ],
    [
      'No role for a stream helper',
      'warning',
      saying({ content: 'H' }),
      { headers: [['x-stainless-helper-method', 'stream']] },
    ],
    ['A text completion', null, [{ choices: [{ text: 'Hi', finish_reason: 'stop' }] }], { url: '/v1/completions' }],
    ['A role', null, [chunk({ role: 'assistant' }, 'stop')]],
  ],
});

export const deltaRole = faultOf(check);
