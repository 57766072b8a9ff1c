import { z } from 'zod';
import { defineReplyCheck, defineReplyRule, faultOf, mends, tried, whole } from '../../../faults/define/reply-check';
import { chunk, completion } from '../../../faults/examples/replies';
import { atBlock, blocksOf } from '../../../faults/support/answer';
import { withWordsIn } from '../recast';
import { REASONING_FIELDS, thoughtsIn } from '../thoughts';
import { type ChoiceEditor, editChoices } from './edit-choices';
import { fieldsOfClient, fieldWithReasoning, reasoningField, reasoningIn, targetOfClient } from './reasoning-fields';

function renaming(to: string, keep: boolean): ChoiceEditor {
  let streamed = '';
  return {
    see(delta) {
      const from = fieldWithReasoning(delta);
      if (!from) return undefined;
      const text = reasoningIn(delta, from);
      // A list may close with an entry that has the signature and all of the text again.
      const isSigned = Array.isArray(delta[from]) && thoughtsIn(delta, false).some(({ signature }) => signature);
      if (isSigned && text === streamed) return undefined;
      streamed += text;
      const carried = reasoningIn(delta, to) ? delta : withWordsIn(delta, to, text);
      const copies = REASONING_FIELDS.filter(
        (field) => !keep && field !== to && delta[field] === reasoningIn(carried, to),
      );
      if (carried === delta && copies.length === 0) return undefined;
      return [{ ...carried, ...Object.fromEntries(copies.map((field) => [field, undefined])) }];
    },
  };
}

const LOOK = 'Look first.';
const details = [{ type: 'reasoning.text', text: LOOK, signature: 'c2ln', index: 0 }];
const passesBack = { request: { messages: [{ role: 'assistant', content: 'Hi', reasoning: 'Greet them.' }] } };

const rule = defineReplyRule({
  id: 'rename-reply-reasoning',
  title: 'Rename the reasoning field in replies',
  description:
    'Sends reasoning under the name that the client reads, whichever the server uses. Text carried twice counts ' +
    'once. Lists such as reasoning_details are never removed, since they carry signatures and encrypted entries.',
  group: 'Reasoning',
  apis: ['chat'],
  options: z.object({
    to: reasoningField.default('reasoning_content').describe('The field that the client reads.'),
    keep: z.boolean().default(false).describe('Leave the old field beside the new one, for clients that read either.'),
  }),
  reply: (reply, { to, keep }) => editChoices(reply, () => renaming(to, keep)),
  examples: [
    mends('A streamed delta', 'chat', [chunk({ reasoning: LOOK })], [chunk({ reasoning_content: LOOK })]),
    mends(
      'Text carried twice',
      'chat',
      whole(completion({ reasoning: LOOK, reasoning_details: details })),
      whole(completion({ reasoning_content: LOOK, reasoning_details: details })),
    ),
    mends('Both names', 'chat', [chunk({ reasoning: LOOK })], [chunk({ reasoning: LOOK, reasoning_content: LOOK })], {
      options: { keep: true },
    }),
  ],
});

const check = defineReplyCheck({
  id: 'reasoning-field-name',
  title: 'Reasoning under a name the client may not read',
  description:
    'Chat Completions has no standard field for reasoning. A client reads the one it passes back, and most read ' +
    'reasoning_content.',
  affects: 'Clients that read another field show no reasoning, and do not pass it back.',
  rule,
  run(subject) {
    const blocks = blocksOf(subject, 'reasoning').filter(({ text, sources }) => text && !sources.includes('content'));
    if (!blocks[0]) return [];
    const given = new Set(blocks.flatMap((block) => block.sources));
    const known = targetOfClient(subject);
    const to = known ?? 'reasoning_content';
    if ([to, ...fieldsOfClient(subject)].some((field) => given.has(field))) return [];
    const client = known ? `This client passes it back as \`${to}\`` : `Many clients read only \`${to}\``;
    const message = `The reasoning arrives as \`${[...given].join('` and `')}\`. ${client}.`;
    // The client may read the old name as well, or only that.
    const { fix } = tried(subject, rule, { to, keep: true });
    return [{ severity: 'info', message, place: atBlock(blocks[0]), fix }];
  },
  examples: [
    ['vLLM streams reasoning', 'info', [chunk({ reasoning: LOOK })], { says: 'arrives as `reasoning`' }],
    ['The client has another name', 'info', [chunk({ reasoning_content: LOOK })], { ...passesBack, says: 'back as' }],
    ['Both use the same name', null, [chunk({ reasoning: LOOK })], passesBack],
  ],
});

export const reasoningName = faultOf(check);
