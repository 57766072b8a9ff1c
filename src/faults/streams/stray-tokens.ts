import { isTextCompletion } from '../../apis/chat/faults/chunks';
import { apisWith } from '../../apis/dialects';
import type { JsonObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chunk, completion } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { answerOf, atBlock } from '../support/answer';
import { promptAnswered } from './support/declared-tools';
import { promptSays } from './support/markers';
import { splitText } from './support/split-text';
import { StraySplitter } from './support/stray-splitter';
import { THINK_TAGS } from './support/think-splitter';

export const dropStrayTokens = defineReplyRule({
  id: 'drop-stray-tokens',
  title: 'Drop special tokens at the edges of an answer',
  description:
    'Drops a token such as <|im_end|>, or a closing tag of the template that nothing opened, from the start or the ' +
    'end of the answer. One that is in code, in a sentence or in the prompt stays. Lossy: the model may have meant it.',
  apis: apisWith('recast'),
  safety: 'lossy',
  reply: (reply) =>
    isTextCompletion(reply.request.url)
      ? null
      : splitText(reply, { createSplitter: () => new StraySplitter((tag) => promptSays(promptAnswered(reply), tag)) }),
});

const said = (content: string): ExampleReply => whole(completion({ content }));
const call: JsonObject = callChunk(0, 'a', 'read', '{}');
const asked = { request: { messages: [{ role: 'user', content: 'Reply in <answer> tags.' }] } };

const check = defineReplyCheck({
  id: 'stray-token-in-answer',
  title: "A special token or a template's tag in the answer",
  description: "The server does not know the model's end token, or its parser left a marker behind.",
  affects: 'Every client shows the token as part of the answer, and breaks if it expects JSON.',
  rule: dropStrayTokens,
  run: (subject) =>
    (answerOf(subject)?.reply.choices ?? []).flatMap(({ blocks }) =>
      blocks.flatMap((block): Report[] => {
        if (block.kind !== 'text' || isTextCompletion(subject.capture.request.url)) return [];
        const splitter = new StraySplitter((tag) => promptSays(subject.request.prompt, tag));
        splitter.push(block.text, blocks.some(({ kind }) => kind === 'tool_call') ? 'other' : 'stop');
        // Think tags have findings of their own.
        const token = splitter.dropped.find((each) => !THINK_TAGS.some(({ close }) => each.includes(close)));
        if (!token) return [];
        const message = `The special token or tag \`${token}\` leaked into the text of the answer.`;
        return [{ severity: 'warning', message, place: atBlock(block), fix: tried(subject, dropStrayTokens).fix }];
      }),
    ),
  examples: [
    ['An end token', 'warning', said('Done.<|im_end|>'), { says: '<|im_end|>', becomes: said('Done.') }],
    ['A tag that nothing opened', 'warning', said('7\n</answer>')],
    ['A marker beside its call', 'warning', [call, chunk({ content: '</tool_call>' }), chunk({}, 'tool_calls')]],
    ['An answer about the token', null, said('The turn ends with <|im_end|>'), { becomes: null }],
    ['A tag that the prompt asks for', null, said('7</answer>'), asked],
  ],
});

export const strayTokens = faultOf(check);
