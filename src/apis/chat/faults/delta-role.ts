import { defineReplyCheck, mends } from '../../../faults/define/reply-check';
import { chunk } from '../../../faults/examples/replies';
import type { Fault } from '../../../faults/fault';
import { defineRule } from '../../../faults/rule';
import { type Signs, tried } from '../../../faults/streams/support/trial';
import { clientCopes } from '../../../faults/support/answer';
import { isTextCompletion } from './chunks';
import { type ChoiceEditor, editChoices } from './edit-choices';

const SIGNS = { missing: ['info', () => 'No delta of the reply has a `role`.'] } satisfies Signs;

const rule = defineRule({
  id: 'fill-delta-role',
  title: 'Say who is speaking in the first delta',
  description: 'Adds "role": "assistant" to the first delta of a choice that says something without it.',
  group: 'Streams',
  apis: ['chat'],
  safety: 'safe',
  reply({ request, streamed, note }) {
    if (isTextCompletion(request.url)) return null;
    return editChoices((): ChoiceEditor => {
      let isGiven = false;
      let isAdded = false;
      return {
        see({ delta, finish }) {
          isGiven ||= Boolean(delta.role);
          if (finish && streamed && !isGiven) note?.(SIGNS.missing);
          if (isGiven || isAdded || !(finish || Object.values(delta).some(Boolean))) return undefined;
          isAdded = true;
          return [{ ...delta, role: 'assistant' }];
        },
      };
    });
  },
  examples: [
    mends(
      'A stream without a role',
      'chat',
      [chunk({ content: 'H' }), chunk({ content: 'i' })],
      [chunk({ content: 'H', role: 'assistant' }), chunk({ content: 'i' })],
    ),
  ],
});

const check = defineReplyCheck({
  id: 'delta-role-missing',
  title: 'A stream that never gives its role',
  description: 'The first delta of each choice should have "role": "assistant".',
  affects: 'The stream helper of the openai package throws "missing role for choice 0". Most clients do not mind.',
  apis: rule.apis,
  run: (subject) => (clientCopes(subject) ? [] : tried(subject, rule).reports(SIGNS)),
  examples: [
    ['No role', 'info', [chunk({ content: 'Hi' }, 'stop')]],
    ['A text completion', null, [{ choices: [{ text: 'Hi', finish_reason: 'stop' }] }], { url: '/v1/completions' }],
    ['A role', null, [chunk({ role: 'assistant' }, 'stop')]],
  ],
});

export const deltaRole: Fault = { checks: [check], rules: [rule] };
